// Saves a CPU result for `warptrace diff --expect`.
#pragma once

#include <string>

#include "../common.cuh"

// The argument after the optional `fixed`, or NULL.
inline const char *reference_path(int argc, char **argv)
{
    return argv[wants_fixed(argc, argv) ? 2 : 1];
}

inline void save_raw(const char *path, const std::vector<float> &values, const std::string &header = "")
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(header.data(), 1, header.size(), file) == header.size() &&
                fwrite(values.data(), sizeof(float), values.size(), file) == values.size() &&
                fclose(file) == 0,
            "writing the reference");
}

// `shape` is a Python tuple, such as "(8, 16)".
inline void save_npy(const char *path, const std::vector<float> &values, const std::string &shape)
{
    constexpr int HEADER_BYTES = 128, PREFIX_BYTES = 10;
    std::string header = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - PREFIX_BYTES, 0};
    header += "{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + ", }";
    header.resize(HEADER_BYTES - 1, ' ');
    save_raw(path, values, header + '\n');
}
