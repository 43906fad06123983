// SPDX-License-Identifier: GPL-3.0-or-later
// Reading a part of a file in one call, since Python would hand over the GIL at each of its steps.
#include "binding.h"

#include <fcntl.h>
#include <unistd.h>
#include <volk/volk.h>

#include <cerrno>

namespace gr::rfsei
{
namespace
{

constexpr size_t reads_ahead = 8, shortest_stream_read = 1 << 16;
constexpr size_t piece_values = 1 << 15; // are converted while they are still in the cache

// Fills `count` bytes unless the file ends first, and returns how many. An error returns -1.
ssize_t read_fully(int file, void* out, size_t count, off_t start)
{
    size_t done = 0;
    for (ssize_t more = 1; more && done < count; done += std::max<ssize_t>(more, 0))
        if (more = pread(file, static_cast<char*>(out) + done, count - done, start + done);
            more < 0 && errno != EINTR)
            return -1;
    return done;
}

// Calls `read` with the open file, and says whether it gave `count` bytes. Errors raise OSError.
template <typename Read>
bool read_part(const std::string& path, size_t start, size_t count, Read read)
{
    require(start < 1ull << 62, "the part lies beyond any file");
    int error = 0;
    const ssize_t done = without_gil(count / 16, [&] {
        const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
        // Opening the file anew defeats the system's own reading ahead.
        if (file >= 0 && count >= shortest_stream_read)
            posix_fadvise(file, start + reads_ahead * count, count, POSIX_FADV_WILLNEED);
        const ssize_t given = file < 0 ? -1 : read(file);
        error = errno;
        if (file >= 0)
            close(file);
        return given;
    });
    if (done < 0) {
        errno = error;
        PyErr_SetFromErrnoWithFilename(PyExc_OSError, path.c_str());
        throw py::error_already_set();
    }
    return size_t(done) == count;
}

bool read_bytes(const std::string& path,
                size_t start,
                py::array_t<uint8_t, py::array::c_style>& out)
{
    const size_t count = out.size();
    uint8_t* bytes = out.mutable_data();
    return read_part(
        path, start, count, [&](int file) { return read_fully(file, bytes, count, start); });
}

bool read_shorts(const std::string& path,
                 size_t start,
                 py::array_t<float, py::array::c_style>& out,
                 float full_scale)
{
    const size_t count = out.size(), each = sizeof(int16_t);
    float* floats = out.mutable_data();
    return read_part(path, start, count * each, [&](int file) -> ssize_t {
        alignas(64) int16_t piece[piece_values];
        for (size_t done = 0; done < count; done += piece_values) {
            const size_t more = std::min(count - done, piece_values);
            const ssize_t given = read_fully(file, piece, more * each, start + done * each);
            if (given < ssize_t(more * each))
                return given < 0 ? -1 : 0;
            volk_16i_s32f_convert_32f(floats + done, piece, full_scale, more);
        }
        return count * each;
    });
}

const binding bind_files([](py::module_& module) {
    using namespace py::literals;
    module.def("read_bytes", read_bytes, "path"_a, "start"_a, "out"_a.noconvert());
    module.def(
        "read_shorts", read_shorts, "path"_a, "start"_a, "out"_a.noconvert(), "full_scale"_a);
});

} // namespace
} // namespace gr::rfsei
