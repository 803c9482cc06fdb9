// The results folder that ctest uses again and again. A mark in it says that ctest wrote it, and in which run.
#pragma once

#include "storage/results_folder.hpp"

namespace cts {

bool is_marked_by(const ResultsFolder& folder, const std::string& run);

// Moves the last run's files aside, and marks the folder. It moves and deletes only what a run of ctest wrote. Throws
// if the folder holds something else and has no mark.
void claim_for_ctest(const ResultsFolder& folder, const std::string& run);

}  // namespace cts
