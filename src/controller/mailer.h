/// Hands mail to the site's MailProg, one at a time and off the event loop.
#pragma once

#include <cstddef>

#include "core/effects.h"
#include "net/loop.h"

namespace berth {

class Mailer {
public:
    explicit Mailer(Loop& loop) : worker_{loop, 1} {}
    ~Mailer();

    /// Mail that cannot be sent is logged, and not tried again.
    void send(std::string program, Mail mail);

private:
    std::size_t unsent_ = 0;
    Workers worker_;
};

}  // namespace berth
