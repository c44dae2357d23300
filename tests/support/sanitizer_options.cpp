/// Linked into every program of a sanitized build. A daemon's standard error is a log that no test reads, and a
/// job's environment reaches no shepherd, so each program must know by itself where to report.

// NOLINTBEGIN: the sanitizers choose these names.
extern "C" {
const char* __asan_default_options() { return "log_path=" BERTH_REPORTS ":handle_abort=1"; }
const char* __ubsan_default_options() { return "log_path=" BERTH_REPORTS ":print_stacktrace=1"; }
const char* __tsan_default_options() { return "log_path=" BERTH_REPORTS ":handle_abort=1"; }
}
// NOLINTEND
