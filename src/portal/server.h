/// The portal's connections: HTTP, TLS, WebSockets and tunnels. It runs without privilege.
#pragma once

#include <memory>

#include "portal/reception.h"

namespace berth::portal {

/// Sockets that listen.
struct Doors {
    std::vector<Fd> browsers;
    Fd proxy;  // If there is one.
    Fd control;
};

class Server {
public:
    /// Reads the certificate and its key, so it must come before the privilege is dropped.
    static Result<Server> make(const PortalRules& rules);
    Server(Server&& other) noexcept;
    ~Server();

    /// Until it is told to stop, by `owner` or root. `broker` is the line to that.
    void run(Doors doors, Fd broker, Reception& reception, Uid owner);

private:
    Server();

    class Engine;
    std::unique_ptr<Engine> engine_;
};

}  // namespace berth::portal
