#include "controller/mailer.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include <fmt/core.h>

#include "base/fd.h"
#include "base/pidfd.h"
#include "base/process.h"
#include "base/text.h"
#include "net/log.h"

namespace berth {
namespace {

constexpr std::size_t most_unsent = 10'000;
constexpr std::chrono::milliseconds patience = 30s;

Result<> run_mail_program(const std::string& program, Mail mail) {
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_RDWR));
    const Fd body = BERTH_TRY(memory_file("mail", mail.body));
    // A wrapper such as smail asks sacct or seff about the job.
    mail.environment.push_back(fmt::format("PATH={}:/usr/local/bin:/usr/bin:/bin:/usr/sbin", own_folder()));
    const pid_t child = BERTH_TRY(spawn(program, {program, "-s", mail.subject, mail.recipient},
                                        std::move(mail.environment), {body.get(), nothing.get(), STDERR_FILENO}));
    if (const auto held = PidFd::open(child); held && !held->ends_within(patience)) ::kill(-child, SIGKILL);
    int status = 0;
    while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    if (WIFSIGNALED(status)) return fail(program + " was killed, or took too long");
    if (WEXITSTATUS(status) != 0) return fail(fmt::format("{} exited with status {}", program, WEXITSTATUS(status)));
    return {};
}

}  // namespace

Mailer::~Mailer() {
    if (unsent_ > 0)
        log::warn(fmt::format("the controller stops, with up to {} not sent",
                              counted(static_cast<std::int64_t>(unsent_), "mail")));
}

void Mailer::send(std::string program, Mail mail) {
    const auto complain = [recipient = mail.recipient](std::string_view why) {
        log::warn(fmt::format("no mail to {}: {}", recipient, why));
    };
    if (unsent_ == most_unsent) return complain("MailProg has fallen too far behind");
    ++unsent_;
    worker_.run([program = std::move(program), mail = std::move(mail)] { return run_mail_program(program, mail); },
                [this, complain](const Result<>& sent) {
                    --unsent_;
                    if (!sent) complain(sent.error().message);
                });
}

}  // namespace berth
