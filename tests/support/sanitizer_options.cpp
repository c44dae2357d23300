/// Linked into every program of a sanitized build. A daemon's standard error is a log that no test reads, and a
/// job's environment reaches no shepherd, so each program must know by itself where to report.

// NOLINTBEGIN: the sanitizers choose these names.
extern "C" {
// Freed memory that is held back counts against a job's limit, and as a daemon's growth. scripts/test raises it for
// the programs that it starts itself.
const char* __asan_default_options() { return "log_path=" BERTH_REPORTS ":handle_abort=1:quarantine_size_mb=2"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }
const char* __lsan_default_suppressions() { return "leak:libpmix.so"; }
const char* __ubsan_default_options() { return "log_path=" BERTH_REPORTS ":print_stacktrace=1"; }
const char* __tsan_default_options() { return "log_path=" BERTH_REPORTS ":handle_abort=1"; }
const char* __tsan_default_suppressions() { return "race:pmix_ptl_base_stop_listening"; }
}
// NOLINTEND
