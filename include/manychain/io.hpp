#pragma once

#include <filesystem>
#include <manychain/diagnose.hpp>
#include <manychain/draws.hpp>
#include <manychain/export.hpp>
#include <manychain/results.hpp>
#include <vector>

// A file that is written appears only when it is whole.
namespace manychain {

/// Tidy CSV, CmdStan's CSV or ArviZ's NetCDF. The chains of several files are put side by side.
MANYCHAIN_API Draws read_draws(const std::vector<std::filesystem::path>& files);

/// Throws InputError if a series of a table from elsewhere seems to hold unequal weights of the
/// draws, which `diagnose` would ignore. `read_draws` makes this check itself.
MANYCHAIN_API void check_unweighted(const Draws& table);

/// ArviZ's NetCDF for ".nc", tidy CSV for ".csv".
MANYCHAIN_API void write_draws(const SampleResult& result, const std::filesystem::path& file);

/// Throws InputError if the file could not be created. It leaves an existing file as it is.
MANYCHAIN_API void check_writable(const std::filesystem::path& file);
/// The same, and that `write_draws` knows the format.
MANYCHAIN_API void check_draws_file(const std::filesystem::path& file);

/// A tidy CSV table with a row per group, seed and variable.
MANYCHAIN_API void write_summary(const SampleResult& result, const std::filesystem::path& file);
MANYCHAIN_API void write_summary(const GroupedResult& result, const std::filesystem::path& file);
MANYCHAIN_API void write_summary(const CalibrateResult& result, const std::filesystem::path& file);
MANYCHAIN_API void write_summary(const StudyResult& result, const std::filesystem::path& file);
MANYCHAIN_API void write_summary(const Diagnosis& result, const std::filesystem::path& file);

}  // namespace manychain
