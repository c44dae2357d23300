/// Line plots as inline SVG. The page's style sheet colours them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace berth::sim {

/// The style sheet has classes "c0" and up, for so many curves.
inline constexpr std::size_t colour_count = 8;

struct Axis {
    struct Tick {
        double value = 0;
        std::string label;
    };

    double low = 0;  // A value outside these is drawn at the edge.
    double high = 1;
    bool is_logarithmic = false;
    std::vector<Tick> ticks;
    std::string title;
};

struct Curve {
    struct Point {
        double x = 0;
        double y = 0;
        std::string tip;  // A point that has one gets a dot, and shows it under the pointer.
    };

    std::string label;
    std::vector<Point> points;
};

enum class Width : std::uint8_t { Half, Full };

struct Plot {
    std::string title;
    std::string caption;
    Width width = Width::Half;
    Axis x;
    Axis y;
    std::vector<Curve> curves;
};

/// A <figure>, with its title and legend.
std::string draw(const Plot& plot);

}  // namespace berth::sim
