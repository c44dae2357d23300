#include "portal/passes.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/fd.h"
#include "base/invariant.h"
#include "base/text.h"
#include "trust/digest.h"
#include "trust/openssl.h"

namespace berth::portal {
namespace {

using Json = nlohmann::json;

/// The file of tokens has a line for each that is made, and one with only the id for each that is revoked.
std::string line_of(const Pass& token) {
    const Json line{{"id", token.id},
                    {"uid", token.user.uid},
                    {"user", token.user.name},
                    {"name", token.label},
                    {"made", token.made.time_since_epoch().count()},
                    {"expires", token.expires.time_since_epoch().count()}};
    return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

void replay(const Json& line, std::map<std::string, Pass>& tokens) {
    const std::string id = line.at("id");
    if (!line.contains("uid")) return void(tokens.erase(id));
    const auto time = [&](const char* name) { return Time{Duration{line.at(name).get<std::int64_t>()}}; };
    tokens[id] = {
        Pass::Kind::Token, {line.at("uid"), line.at("user")}, time("made"), time("expires"), line.at("name"), "", id};
}

}  // namespace

std::string new_secret() {
    Result<std::string> secret = make_secret(32);
    BERTH_ASSERT(secret.has_value());
    return std::move(*secret);
}

std::string id_of_secret(std::string_view secret) { return openssl::to_hex(sha256(secret)); }

Result<Passes> Passes::open(const std::string& token_file, Time now) {
    Passes passes;
    std::string lines = file_exists(token_file) ? BERTH_TRY(read_file(token_file, 1 << 30)) : "";
    // A line that a crash cut short was never answered for.
    lines.resize(lines.rfind('\n') + 1);
    try {
        for (const std::string_view line : split(trim(lines), '\n')) replay(Json::parse(line), passes.by_id_);
    } catch (const Json::exception& fault) {
        return fail(token_file + " is damaged: " + fault.what(), "without the file, the portal starts with no tokens");
    }
    lines.clear();
    for (const auto& [id, token] : passes.by_id_) lines += token.expires > now ? line_of(token) : "";
    BERTH_TRY(replace_file(token_file, lines, 0600));
    passes.token_file_ = BERTH_TRY(open_file(token_file, O_WRONLY | O_APPEND));
    return passes;
}

Result<std::string> Passes::issue(Pass pass) {
    std::erase_if(by_id_, [&](const auto& entry) { return entry.second.expires <= pass.made; });
    if (const std::vector<Pass> others = of(pass.user.uid, pass.kind, pass.made); others.size() >= most_of_a_kind)
        BERTH_TRY(revoke(others.front().id));
    std::string secret = new_secret();
    pass.id = id_of_secret(secret);
    if (pass.kind == Pass::Kind::Token) BERTH_TRY(append(line_of(pass)));
    by_id_[pass.id] = pass;
    return secret;
}

Result<> Passes::revoke(const std::string& id) {
    const auto pass = by_id_.find(id);
    if (pass == by_id_.end()) return {};
    if (pass->second.kind == Pass::Kind::Token) BERTH_TRY(append(Json{{"id", id}}.dump() + '\n'));
    by_id_.erase(pass);
    return {};
}

const Pass* Passes::find(Pass::Kind kind, std::string_view secret, Time now) const {
    const auto pass = by_id_.find(id_of_secret(secret));
    return pass != by_id_.end() && pass->second.kind == kind && is_good(pass->first, now) ? &pass->second : nullptr;
}

bool Passes::is_good(const std::string& id, Time now) const {
    const auto pass = by_id_.find(id);
    return pass != by_id_.end() && pass->second.expires > now &&
           (pass->second.parent.empty() || is_good(pass->second.parent, now));
}

std::vector<Pass> Passes::of(Uid user, Pass::Kind kind, Time now) const {
    std::vector<Pass> found;
    for (const auto& [id, pass] : by_id_) {
        if (pass.user.uid == user && pass.kind == kind && is_good(id, now)) found.push_back(pass);
    }
    std::ranges::stable_sort(found, {}, &Pass::made);
    return found;
}

Result<> Passes::append(std::string_view line) const {
    const off_t before = ::lseek(token_file_.get(), 0, SEEK_END);
    if (write_all(token_file_.get(), line) && ::fdatasync(token_file_.get()) == 0) return {};
    const auto failure = fail_errno("cannot store the tokens");
    std::ignore = ::ftruncate(token_file_.get(), before);
    return failure;
}

}  // namespace berth::portal
