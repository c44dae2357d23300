/// Connections between agents and controllers. Each is an ordered stream both ways, so it loses a message only
/// with all that follow.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "faults/world.h"

namespace berth::faults {

class Network {
    struct Line;

public:
    struct Handlers {
        Process process;
        std::function<void(const std::string&)> received;
        std::function<void()> closed;
    };

    /// One end of a connection.
    struct Socket {
        std::shared_ptr<Line> line;
        std::size_t side = 0;
    };

    using Acceptor = std::function<void(const std::string& host, const Socket&)>;

    explicit Network(World& world) : world_{world} {}

    /// For as long as the process lives. `accept` must `open` the socket.
    void listen(Process process, Acceptor accept);
    /// Reaches any one controller that answers.
    std::optional<Socket> dial(const std::string& host, Handlers handlers);
    static void open(const Socket& socket, Handlers handlers);
    void send(const Socket& from, std::string bytes);
    /// What has been sent still arrives.
    void close(const Socket& socket);

    /// What is on its way is lost, and each end finds out in its own time.
    void sever(const Socket& socket);
    void sever_any();
    /// Holds up all that the host sends or is sent.
    void partition(const std::string& host, Moment length);
    /// Most agents give up on a controller that has stopped answering.
    void notice_pause(const Process& controller);

private:
    struct End {
        Handlers handlers;
        bool is_open = true;
        Lane inbox;
    };

    struct Line {
        std::string host;
        std::array<End, 2> ends;  // The agent's, then the controller's.
        bool is_severed = false;
    };

    void carry(const Socket& from, std::function<void(const Socket&)> arrive);
    void hang_up(const Socket& socket);
    void tire_of(const std::shared_ptr<Line>& line);
    std::vector<std::shared_ptr<Line>> lines_in_use();

    World& world_;
    std::vector<std::pair<Process, Acceptor>> listeners_;
    std::vector<std::shared_ptr<Line>> lines_;
    std::map<std::string, Moment> cut_off_until_;
};

}  // namespace berth::faults
