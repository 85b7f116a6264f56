// SPDX-License-Identifier: MIT
// Takes the place of kernels/gpuvec/modules.cu, and loads what nvrtc.cc has compiled.
#include "gpuvec/modules.cuh"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

namespace gvec
{

struct loaded_module {
    const void *kernel;
    uint32_t most_blocks_together;
};

// Its library stays, since the emulator remembers the kernel's address.
void *load_module(gpuvec_context *, const void *code, const char **cause)
{
    const auto &header = *static_cast<const ElfW(Ehdr) *>(code);
    const ssize_t bytes = header.e_shoff + header.e_shnum * header.e_shentsize;
    char path[] = P_tmpdir "/gpuvec-kernel-XXXXXX";
    const int file = mkstemp(path);
    void *library = write(file, code, bytes) == bytes ? dlopen(path, RTLD_NOW) : nullptr;
    void *entry = library ? dlsym(library, "emulated_kernel") : nullptr;

    close(file);
    unlink(path);
    *cause = entry ? nullptr : dlerror();
    return entry ? new loaded_module{reinterpret_cast<void *(*)()>(entry)(), UINT32_MAX} : nullptr;
}

void unload_module(gpuvec_context *, void *module)
{
    delete static_cast<loaded_module *>(module);
}

cudaError_t launch_module(const void *module, uint64_t blocks, uint32_t threads,
                          uint32_t shared_bytes, void **arguments, cudaStream_t stream)
{
    return cudaLaunchKernel(static_cast<const loaded_module *>(module)->kernel,
                            static_cast<uint32_t>(blocks), threads, arguments, shared_bytes,
                            stream);
}

uint32_t blocks_per_processor(const void *, uint32_t, uint32_t)
{
    return 1;
}

cudaError_t launch_together(const void *module, uint32_t blocks, uint32_t threads,
                            uint32_t shared_bytes, void **arguments, cudaStream_t stream)
{
    if (blocks > emulator::resident_blocks)
        return cudaErrorCooperativeLaunchTooLarge;
    return cudaLaunchKernel(static_cast<const loaded_module *>(module)->kernel, blocks, threads,
                            arguments, shared_bytes, stream);
}

uint32_t &most_blocks_together(void *module)
{
    return static_cast<loaded_module *>(module)->most_blocks_together;
}

} // namespace gvec
