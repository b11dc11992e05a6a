#include "analyzer/diff/reference.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/model/words.h"

/* A .npy file begins with the magic, two bytes of version and the header's length: two bytes of it in version
 * 1, four later. The header is a Python dictionary. */
static const char magic[] = "\x93NUMPY";
enum {
    MAGIC_BYTES = sizeof magic - 1,
    LENGTH_OFFSET = MAGIC_BYTES + 2,
    LONGEST_HEADER = 65535,
    LATEST_VERSION = 3
};

static bool map_file(wt_reference *reference, wt_error *error)
{
    int fd = open(reference->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return wt_fail(error, "%s", strerror(errno));
    struct stat status;
    bool ok = fstat(fd, &status) == 0 || wt_fail(error, "%s", strerror(errno));
    ok = ok && (S_ISREG(status.st_mode) || wt_fail(error, "not a regular file"));
    ok = ok && (status.st_size > 0 || wt_fail(error, "the file is empty"));
    void *mapping = ok ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    ok = ok && (mapping != MAP_FAILED || wt_fail(error, "%s", strerror(errno)));
    close(fd);
    if (!ok) return false;
    reference->data = reference->mapping = mapping;
    reference->mapping_bytes = (size_t)status.st_size;
    return true;
}

/* What follows the key's colon, or an empty string. */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key), *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

/* Reads a description such as '<f4'. */
static bool parse_type(const char *text, const wt_bits *wanted, wt_bits *type, wt_error *error)
{
    if (!*text || !strchr("'\"", text[0]) || !text[1] || !strchr("<>|=", text[1]) ||
        !isalpha((unsigned char)text[2]))
        return wt_fail(error, "its elements are not plain numbers");
    char letter = text[2];
    unsigned long size_bytes = strtoul(text + 3, NULL, 10);
    if (text[1] == '>' && size_bytes > 1)
        return wt_fail(error, "it is big-endian: save it in little-endian order");
    if (wanted) {
        const wt_bits_info *info = &wt_bits_table[*wanted];
        *type = *wanted;
        return info->size_bytes == size_bytes ||
               wt_fail(error, "its elements have %s, but those of --type %s have %u",
                       wt_counted(size_bytes, "byte").text, info->name, info->size_bytes);
    }
    wt_label name = wt_phrase("%c%lu", letter == 'b' ? 'u' : letter, size_bytes * 8);
    for (*type = 0; *type < WT_BITS_COUNT; (*type)++)
        if (strcmp(wt_bits_table[*type].name, name.text) == 0) return true;
    return wt_fail(error,
                   "its elements are of NumPy's type %c%lu, which is no integer or float of up to 8 bytes; "
                   "--type can name one of that size",
                   letter, size_bytes);
}

static bool parse_shape(const char *text, wt_reference *reference, wt_error *error)
{
    if (*text++ != '(') return wt_fail(error, "its header gives no shape");
    reference->count = 1;
    for (text += strspn(text, " "); *text != ')'; text += strspn(text, "L, ")) {
        if (!isdigit((unsigned char)*text))
            return wt_fail(error, "its header's shape is not a list of numbers");
        if (reference->axes == WT_REFERENCE_MAX_AXES)
            return wt_fail(error, "it has more than %d axes", WT_REFERENCE_MAX_AXES);
        char *end;
        uint64_t length = reference->shape[reference->axes++] = strtoull(text, &end, 10);
        if (__builtin_mul_overflow(reference->count, length, &reference->count))
            return wt_fail(error, "its shape is impossibly large");
        text = end;
    }
    if (!reference->axes) reference->shape[reference->axes++] = 1;
    return reference->count || wt_fail(error, "it holds no elements");
}

static bool parse_header(const char *header, const wt_bits *type, wt_reference *reference, wt_error *error)
{
    if (!parse_type(value_of(header, "descr"), type, &reference->type, error) ||
        !parse_shape(value_of(header, "shape"), reference, error))
        return false;
    unsigned long_axes = 0;
    for (unsigned axis = 0; axis < reference->axes; axis++)
        long_axes += reference->shape[axis] > 1;
    if (long_axes > 1 && *value_of(header, "fortran_order") == 'T')
        return wt_fail(error, "it is in Fortran order: save numpy.ascontiguousarray of it, or its transpose "
                              "if the kernel writes by columns");
    return true;
}

static bool read_npy(const wt_bits *type, wt_reference *reference, wt_error *error)
{
    const uint8_t *bytes = reference->data;
    size_t file_bytes = reference->mapping_bytes;
    uint32_t header_bytes = 0;
    if (file_bytes < LENGTH_OFFSET + sizeof header_bytes) return wt_fail(error, "its header is cut off");
    uint8_t version = bytes[MAGIC_BYTES];
    if (version < 1 || version > LATEST_VERSION)
        return wt_fail(error, "version %u of the .npy format is unknown", version);
    size_t start = LENGTH_OFFSET + (version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
    memcpy(&header_bytes, bytes + LENGTH_OFFSET, start - LENGTH_OFFSET);
    if (header_bytes > file_bytes - start) return wt_fail(error, "its header is cut off");
    if (header_bytes > LONGEST_HEADER)
        return wt_fail(error, "its header is longer than %d bytes", LONGEST_HEADER);

    char *header = strndup((const char *)bytes + start, header_bytes);
    bool ok = header ? parse_header(header, type, reference, error) : wt_fail_memory(error);
    free(header);
    if (!ok) return false;
    reference->data += start + header_bytes;
    size_t data_bytes = file_bytes - start - header_bytes;
    if (data_bytes / wt_reference_element_bytes(reference) >= reference->count) return true;
    return wt_fail(error, "it is cut off: its header promises %s of %s, but only %s follow",
                   wt_counted(reference->count, "element").text, wt_bits_table[reference->type].name,
                   wt_counted(data_bytes, "byte").text);
}

static bool read_raw(const wt_bits *type, wt_reference *reference, wt_error *error)
{
    if (!type)
        return wt_fail(error,
                       "it is not a .npy file; for raw data say what its elements are, such as --type f32");
    reference->type = *type;
    unsigned element_bytes = wt_reference_element_bytes(reference);
    reference->count = reference->shape[reference->axes++] = reference->mapping_bytes / element_bytes;
    return reference->mapping_bytes % element_bytes == 0 ||
           wt_fail(error, "its %s are no whole number of %s elements, which have %u",
                   wt_counted(reference->mapping_bytes, "byte").text, wt_bits_table[*type].name,
                   element_bytes);
}

bool wt_reference_open(const char *path, const wt_bits *type, wt_reference *reference, wt_error *error)
{
    *reference = (wt_reference){.path = path};
    bool ok = map_file(reference, error);
    bool is_npy =
        ok && reference->mapping_bytes >= MAGIC_BYTES && memcmp(reference->data, magic, MAGIC_BYTES) == 0;
    ok = ok && (is_npy ? read_npy(type, reference, error) : read_raw(type, reference, error));
    return ok || wt_fail(error, "%s: %s", path, error->message);
}

wt_value_type wt_value_type_of(wt_bits type)
{
    switch (type) {
    case WT_BITS_F16:
        return WT_TYPE_F16;
    case WT_BITS_BF16:
        return WT_TYPE_BF16;
    case WT_BITS_F32:
        return WT_TYPE_F32;
    case WT_BITS_F64:
        return WT_TYPE_F64;
    default:
        return WT_TYPE_INTEGER;
    }
}

void wt_reference_close(wt_reference *reference)
{
    if (reference->mapping) munmap(reference->mapping, reference->mapping_bytes);
    *reference = (wt_reference){0};
}
