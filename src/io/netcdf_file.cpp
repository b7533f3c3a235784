#include "io/netcdf_file.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <manychain/error.hpp>
#include <utility>

#include "io/draws_formats.hpp"

namespace manychain::detail::io {
namespace {

std::mutex netcdf_mutex;

// The library of the build, or else, on another machine, any release from 4.6 on.
void* open_netcdf_library() {
  const bool program_uses_hdf5 = ::dlsym(RTLD_DEFAULT, "H5open") != nullptr;
  for (const char* name : {MANYCHAIN_NETCDF_LIBRARY, "libnetcdf.so", "libnetcdf.so.22",
                           "libnetcdf.so.19", "libnetcdf.so.18", "libnetcdf.so.15"}) {
    void* const library = ::dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr) continue;
    // HDF5's exit handler crashes after a write has failed, as on a full disk.
    void* const skip_exit_handler = ::dlsym(library, "H5dont_atexit");
    if (skip_exit_handler != nullptr && !program_uses_hdf5) {
      reinterpret_cast<int (*)()>(skip_exit_handler)();
    }
    return library;
  }
  throw InputError(
      "NetCDF files need the netCDF-C library, and libnetcdf.so could not be loaded; install it "
      "(libnetcdf-dev) or add its folder to LD_LIBRARY_PATH, or use a .csv file");
}

}  // namespace

void* netcdf_symbol(const char* name) {
  static void* const library = open_netcdf_library();
  void* const symbol = ::dlsym(library, name);
  if (symbol == nullptr) {
    throw InputError(fmt::format(
        "libnetcdf.so lacks {}; install netCDF-C 4.6 or later, or use a .csv file", name));
  }
  return symbol;
}

void require_netcdf() { netcdf_symbol("nc_def_grp"); }

NetcdfFile::NetcdfFile(const std::filesystem::path& file, Mode mode,
                       const std::filesystem::path& shown)
    : lock_(netcdf_mutex), mode_(mode), origin_(fmt::format("'{}'", shown.string())) {
  // The library takes a relative name such as "http://x" for an address.
  const std::filesystem::path local = std::filesystem::canonical(file);
  check(mode == Mode::read ? MANYCHAIN_NC(nc_open)(local.c_str(), NC_NOWRITE, &id_)
                           : MANYCHAIN_NC(nc_create)(local.c_str(), NC_NETCDF4 | NC_CLOBBER, &id_));
}

NetcdfFile::~NetcdfFile() {
  if (id_ >= 0) MANYCHAIN_NC(nc_close)(id_);
}

void NetcdfFile::close() { check(MANYCHAIN_NC(nc_close)(std::exchange(id_, -1))); }

void NetcdfFile::check(int status) const {
  if (status == NC_NOERR) return;
  const char* const cause = MANYCHAIN_NC(nc_strerror)(status);
  if (mode_ == Mode::read) {
    throw InputError(
        fmt::format("cannot read {}: {}; it may be damaged, cut short or still open in another "
                    "program, so copy or write it again",
                    origin_, cause));
  }
  throw Error(
      fmt::format("cannot write {}: {}; free some space, or use another place or a .csv file. Any "
                  "earlier file is intact",
                  origin_, cause));
}

}  // namespace manychain::detail::io
