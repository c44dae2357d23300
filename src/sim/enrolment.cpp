#include "sim/enrolment.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "model/directory.h"

namespace berth::sim {
namespace {

class Registrar {
public:
    explicit Registrar(const Site& site)
        : known_{site.first_accounts.empty() ? Directory::foundation() : Directory{site.first_accounts}},
          directory_{known_},
          default_account_{site.default_account.empty() ? "root" : site.default_account} {}

    void admit(const std::string& user, std::string account, const std::string& qos) {
        if (account.empty())
            account = directory_.users.contains(user) ? directory_.users[user].default_account : default_account_;
        if (directory_.accounts.try_emplace(account, account, "root").second)
            directory_.associations[{account}] = {.account = account};
        directory_.users.try_emplace(user, user, account);

        const std::vector<Association*> memberships = memberships_of(user, account);
        if (qos.empty()) return;
        directory_.qos.try_emplace(qos, Qos{.name = qos});
        for (Association* const membership : memberships) {
            // Where the site knows both, it has said whether they go together.
            if (known_.find(key_of(*membership)) != nullptr && known_.find_qos(qos) != nullptr) continue;
            if (std::ranges::count(directory_.effective(*membership).qos, qos) == 0)
                membership->qos.push_back('+' + qos);
        }
    }

    AccountTree tree() const { return directory_.to_tree(); }

    std::optional<std::string> note() const {
        const std::int64_t accounts = std::ssize(directory_.accounts) - std::ssize(known_.accounts);
        const std::int64_t members = std::ssize(directory_.associations) - std::ssize(known_.associations) - accounts;
        const std::int64_t qos = std::ssize(directory_.qos) - std::ssize(known_.qos);
        std::vector<std::string> added;
        if (accounts > 0) added.push_back(counted(accounts, "account"));
        if (members > 0) added.push_back(counted(members, "user association"));
        if (qos > 0) added.push_back(fmt::format("{} QOS", qos));
        if (added.empty()) return std::nullopt;
        return "added from the trace, with one share each and no limits of their own: " + join(added, ", ");
    }

private:
    /// There are several if the site has them by partition. Makes one if there is none.
    std::vector<Association*> memberships_of(const std::string& user, const std::string& account) {
        std::vector<Association*> found;
        for (auto each = directory_.associations.lower_bound({account, user});
             each != directory_.associations.end() && each->first.account == account && each->first.user == user;
             ++each) {
            found.push_back(&each->second);
        }
        if (found.empty())
            found.push_back(&(directory_.associations[{account, user}] = {.account = account, .user = user}));
        return found;
    }

    Directory known_;
    Directory directory_;
    std::string default_account_;
};

}  // namespace

std::optional<std::string> enrol(const Trace& trace, Site& site) {
    static const std::string no_qos;
    Registrar registrar{site};
    std::set<std::tuple<UserIndex, AccountIndex, std::string_view>> seen;
    for (const TraceJob& job : trace.jobs) {
        const std::string& qos = job.request ? trace[*job.request].qos : no_qos;
        if (seen.emplace(job.user, job.account, qos).second) registrar.admit(trace[job.user], trace[job.account], qos);
    }
    site.first_accounts = registrar.tree();
    return registrar.note();
}

}  // namespace berth::sim
