#include "pmix/exchange.h"

namespace berth {
namespace {

/// Gives the post to the oldest of those that wait under `key`.
template <class Key>
void answer_oldest(std::multimap<Key, Exchange::Reply>& waiting, const Key& key, const proto::PmixPost& body) {
    const auto oldest = waiting.lower_bound(key);
    if (oldest != waiting.end() && oldest->first == key) waiting.extract(oldest).mapped()(body.status(), body.data());
}

}  // namespace

void Exchange::fence(const IndexSet& ranks, std::string data, Reply reply) {
    proto::PmixPost body;
    body.set_arrival(ranks.to_string());
    body.set_data(std::move(data));
    fences_.emplace(body.arrival(), std::move(reply));
    post(nodes_of(ranks).at(0), body);
}

void Exchange::fetch(std::uint32_t rank, Reply reply) {
    proto::PmixPost body;
    body.set_question(rank);
    questions_.emplace(rank, std::move(reply));
    post(nodes_of(IndexSet{{rank, rank}}).at(0), body);
}

void Exchange::take(const proto::Post& post) {
    proto::PmixPost body;
    if (body.ParseFromString(post.body())) hear(post.from(), body);
}

std::vector<std::uint32_t> Exchange::nodes_of(const IndexSet& ranks) const {
    std::vector<std::uint32_t> nodes;
    for (std::uint32_t place = 0; place < layout_.size(); ++place) {
        if (!(layout_[place] & ranks).empty()) nodes.push_back(place);
    }
    return nodes;
}

void Exchange::post(std::uint32_t to, const proto::PmixPost& body) {
    if (to == place_) return hear(place_, body);
    proto::Post post;
    post.set_from(place_);
    post.set_to(to);
    body.SerializeToString(post.mutable_body());
    send_(post);
}

void Exchange::hear(std::uint32_t from, const proto::PmixPost& body) {
    if (body.has_arrival()) gather(body);
    if (body.has_release()) answer_oldest(fences_, body.release(), body);
    if (body.has_answer()) answer_oldest(questions_, body.answer(), body);
    if (!body.has_question()) return;
    look_up_(body.question(), [this, from, rank = body.question()](int status, std::string data) {
        proto::PmixPost answer;
        answer.set_answer(rank);
        answer.set_status(status);
        answer.set_data(std::move(data));
        post(from, answer);
    });
}

/// No node reaches the next fence of the same ranks before it is released from this one.
void Exchange::gather(const proto::PmixPost& arrival) {
    const std::vector<std::uint32_t> nodes = nodes_of(IndexSet::parse(arrival.arrival()).value_or(IndexSet{}));
    Gathering& gathering = gatherings_[arrival.arrival()];
    gathering.data += arrival.data();
    if (++gathering.arrivals < nodes.size()) return;
    proto::PmixPost release;
    release.set_release(arrival.arrival());
    release.set_data(std::move(gathering.data));
    gatherings_.erase(arrival.arrival());
    for (const std::uint32_t node : nodes) post(node, release);
}

}  // namespace berth
