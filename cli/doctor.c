#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"
#include "collector/protocol.h"
#include "collector/symbols/symbolizer.h"

enum { OLDEST_DRIVER = 13000, OLDEST_ARCHITECTURE = 75 };
/* From cuda.h, which a build without a toolkit lacks. */
enum { ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76, ERROR_STUB_LIBRARY = 34, ERROR_NO_DEVICE = 100 };

typedef struct {
    int (*init)(unsigned flags);
    int (*version)(int *version);
    int (*error_text)(int error, const char **text);
    int (*device_count)(int *count);
    int (*device)(int *device, int ordinal);
    int (*device_name)(char *name, int size, int device);
    int (*device_attribute)(int *value, int attribute, int device);
} cuda_driver;

typedef enum { GOOD, LIMITED, BAD } health;

/* Prints a row, with the advice, if any, under it. Returns whether it is good. */
__attribute__((format(printf, 4, 5))) static bool tell(health state, const char *subject, const char *advice,
                                                       const char *format, ...)
{
    static const char *const marks[] = {"ok", "note", "no"}, *const colors[] = {"\033[32m", "\033[33m",
                                                                                "\033[1;31m"};
    char text[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    bool colored = wt_use_color(stdout);
    printf("%s%-4s%s  %-9s ", colored ? colors[state] : "", marks[state], colored ? "\033[0m" : "", subject);
    wt_print_text(stdout, text);
    putchar('\n');
    if (advice) printf("%16s%s\n", "", advice);
    return state == GOOD;
}

static bool load_driver(cuda_driver *driver)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    return library && (driver->init = dlsym(library, "cuInit")) &&
           (driver->version = dlsym(library, "cuDriverGetVersion")) &&
           (driver->error_text = dlsym(library, "cuGetErrorString")) &&
           (driver->device_count = dlsym(library, "cuDeviceGetCount")) &&
           (driver->device = dlsym(library, "cuDeviceGet")) &&
           (driver->device_name = dlsym(library, "cuDeviceGetName")) &&
           (driver->device_attribute = dlsym(library, "cuDeviceGetAttribute"));
}

static bool check_driver(cuda_driver *driver)
{
    if (!load_driver(driver)) {
        tell(BAD, "driver",
             "Install NVIDIA's driver. In a container, pass the GPU in, as with 'docker run --gpus all'.",
             "%s", dlerror());
        return false;
    }
    int version = 0;
    if (driver->version(&version) == ERROR_STUB_LIBRARY)
        return tell(BAD, "driver",
                    "Install NVIDIA's driver, and take the toolkit's stubs folder off LD_LIBRARY_PATH.",
                    "libcuda.so.1 is the toolkit's stub");
    bool recent = version >= OLDEST_DRIVER;
    return tell(recent ? GOOD : BAD, "driver",
                recent ? NULL : "Recording needs one for CUDA 13: release 580 or later.", "for CUDA %d.%d",
                version / 1000, version % 1000 / 10);
}

static bool check_gpu(const cuda_driver *driver, int ordinal)
{
    char subject[sizeof "GPU -2147483648"], name[256] = "";
    snprintf(subject, sizeof subject, "GPU %d", ordinal);
    int device, major, minor;
    if (driver->device(&device, ordinal) || driver->device_name(name, sizeof name - 1, device) ||
        driver->device_attribute(&major, ATTRIBUTE_MAJOR, device) ||
        driver->device_attribute(&minor, ATTRIBUTE_MINOR, device))
        return tell(BAD, subject, "See what nvidia-smi says of it.", "the driver cannot describe it");
    bool recent = major * 10 + minor >= OLDEST_ARCHITECTURE;
    return tell(recent ? GOOD : BAD, subject, recent ? NULL : "Recording needs sm_75 (Turing) or later.",
                "%s, sm_%d%d", name, major, minor);
}

/* One usable GPU is enough. */
static bool check_gpus(const cuda_driver *driver)
{
    int count = 0, status = driver->init(0);
    if (!status) status = driver->device_count(&count);
    if (status && status != ERROR_NO_DEVICE) {
        const char *text = NULL;
        driver->error_text(status, &text);
        return tell(BAD, "GPU", "See what nvidia-smi says; after an update of the driver, reboot.",
                    "CUDA does not start: %s (error %d)", text ? text : "no description", status);
    }
    if (!count)
        return tell(BAD, "GPU",
                    getenv("CUDA_VISIBLE_DEVICES") ? "CUDA_VISIBLE_DEVICES is set, and may hide it."
                                                   : "See whether nvidia-smi lists one.",
                    "none is visible");
    bool any = false;
    for (int ordinal = 0; ordinal < count; ordinal++)
        any |= check_gpu(driver, ordinal);
    return any;
}

/* The engine links the driver, so it loads only where there is one. */
static bool check_injector(const char *engine, bool has_driver)
{
    if (!engine)
        return tell(BAD, "injector",
                    "Install a CUDA toolkit of version 13 or later, run scripts/setup, and build again.",
                    "no lib/warptrace/" WT_WARP_LIBRARY " beside this command");
    if (!has_driver) return tell(LIMITED, "injector", NULL, "%s; not tried without a driver", engine);
    void *library = dlopen(engine, RTLD_NOW);
    if (!library || !dlsym(library, "InitializeInjection"))
        return tell(BAD, "injector",
                    "Install the CUDA 13 toolkit in /usr/local/cuda, or link its "
                    "compute-sanitizer/libsanitizer-public.so into lib/warptrace/.",
                    "%s", dlerror());
    return tell(GOOD, "injector", NULL, "%s", engine);
}

/* Says nothing without a driver, which the engine needs to load. */
static void check_timeline(bool has_driver)
{
    char *engine = wt_find_library(WT_TIMELINE_LIBRARY);
    if (!engine)
        tell(LIMITED, "timeline", "Build with a CUDA toolkit that has CUPTI.",
             "no lib/warptrace/" WT_TIMELINE_LIBRARY ", so no --engine timeline");
    else if (has_driver && !dlopen(engine, RTLD_NOW))
        tell(LIMITED, "timeline",
             "For --engine timeline, link the CUDA 13 toolkit's libcupti.so.13 into lib/warptrace/.", "%s",
             dlerror());
    else if (has_driver)
        tell(GOOD, "timeline", NULL, "%s", engine);
    free(engine);
}

static bool check_other_tool(const char *attached, const char *engine)
{
    return !*attached || (engine && strcmp(attached, engine) == 0) ||
           tell(BAD, "attach",
                "The driver takes one tool at a time: unset the variable, or leave that tool's session.",
                "another tool is attached: " WT_INJECTION_VARIABLE "=%s", attached);
}

static bool check_nvdisasm(void)
{
    char *path = wt_find_nvdisasm();
    bool found =
        path ? tell(GOOD, "nvdisasm", NULL, "%s", path)
             : tell(LIMITED, "nvdisasm",
                    "Put a full CUDA toolkit's nvdisasm on PATH, or run scripts/setup and build again.",
                    "not found: traces will lack source lines and SASS, and some checks cannot run");
    free(path);
    return found;
}

static int run_doctor(int argc, char **argv)
{
    wt_next_option(argc, argv, NULL, NULL);
    if (optind < argc) return wt_usage_error("unexpected argument '%s'", argv[optind]);
    /* Starting CUDA would load whatever tool this names. */
    char attached[PATH_MAX];
    const char *variable = getenv(WT_INJECTION_VARIABLE);
    snprintf(attached, sizeof attached, "%s", variable ? variable : "");
    unsetenv(WT_INJECTION_VARIABLE);

    cuda_driver driver = {0};
    bool has_driver = check_driver(&driver), can_record = has_driver && check_gpus(&driver);
    char *engine = wt_find_library(WT_WARP_LIBRARY);
    can_record &= check_injector(engine, has_driver);
    check_timeline(has_driver);
    can_record &= check_other_tool(attached, engine);
    free(engine);
    bool has_lines = check_nvdisasm();
    if (can_record)
        printf("\nThis machine can record%s.\n", has_lines ? "" : ", but without source lines");
    else
        puts("\nThis machine cannot record. It can read traces that were recorded elsewhere.");
    return can_record ? WT_EXIT_OK : WT_EXIT_TROUBLE;
}

const wt_command wt_doctor_command = {
    .name = "doctor",
    .summary = "say whether this machine can record, and how to get what it lacks",
    .usage = "",
    .help = "Checks the driver, the GPUs, warptrace's injector and nvdisasm, and that no other tool is "
            "attached.\n"
            "Exits 0 if this machine can record, and otherwise 2.\n",
    .examples = "  warptrace doctor\n",
    .run = run_doctor,
};
