#include "controller/status_file.h"

#include "api/queue_table.h"
#include "core/describe.h"
#include "core/privacy.h"
#include "net/log.h"

namespace berth {
namespace {

/// Each write is synced, and may share a disk with the store.
constexpr auto gathering = 2s;
/// A fresh time shows a reader that the cluster is up.
constexpr auto lifetime = 30s;

constexpr mode_t readable_by_all = 0644;
constexpr std::string_view private_text = "This site shows its queues only to operators (PrivateData).\n";

}  // namespace

void StatusFile::notice() {
    if (state_().site().status_file.empty() || std::exchange(is_due_, true) || is_writing_) return;
    timer_.set(gathering, [this] { look(); });
}

void StatusFile::look() {
    is_due_ = false;
    const Site& site = state_().site();
    if (site.status_file.empty()) return;
    std::string path = site.status_file.starts_with('/') ? site.status_file : dir_.file(site.status_file);
    proto::ClusterView view;
    view.set_name(site.name);
    const bool is_private = hides_nodes(site);
    if (!is_private) describe_queues(state_(), view);

    std::string content = path + view.SerializeAsString();
    if (content == content_ && Clock::now() < stale_at_) return rest();
    content_ = std::move(content);
    stale_at_ = Clock::now() + lifetime;
    is_writing_ = true;
    std::string text = is_private ? std::string{private_text} : format_queue_table(view, wall_clock());
    worker_.run([path = std::move(path), text = std::move(text)] { return replace_file(path, text, readable_by_all); },
                [this](const Result<>& written) { finish(written); });
}

void StatusFile::finish(const Result<>& written) {
    is_writing_ = false;
    const std::string failure = written ? "" : written.error().message;
    if (std::exchange(failure_, failure) != failure) {
        written ? log::info("StatusFile is written again") : log::warn("StatusFile is not written: " + failure);
    }
    if (!written) content_.clear();
    rest();
}

void StatusFile::rest() {
    timer_.set(is_due_ ? gathering : stale_at_ - Clock::now(), [this] { look(); });
}

}  // namespace berth
