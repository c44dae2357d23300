#include "sim/plot.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/markup.h"

namespace berth::sim {
namespace {

// In pixels, at the page's full width.
constexpr double height = 270;
constexpr double left = 56;
constexpr double top = 10;
constexpr double bottom = height - 46;
constexpr double right_margin = 20;

double part_along(const Axis& axis, double value) {
    value = std::clamp(value, axis.low, axis.high);
    if (axis.is_logarithmic) return std::log(value / axis.low) / std::log(axis.high / axis.low);
    return (value - axis.low) / (axis.high - axis.low);
}

class Canvas {
public:
    explicit Canvas(const Plot& plot) : plot_{plot}, width_{plot.width == Width::Full ? 1040.0 : 490.0} {}

    std::string svg() const {
        std::string markup = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">)", width_, height,
                                         escaped(plot_.title));
        markup += axes();
        for (std::size_t place = 0; place < plot_.curves.size(); ++place) markup += curve(place);
        return markup + "</svg>";
    }

private:
    double right() const { return width_ - right_margin; }
    double x_of(double value) const { return std::lerp(left, right(), part_along(plot_.x, value)); }
    double y_of(double value) const { return std::lerp(bottom, top, part_along(plot_.y, value)); }

    std::string axes() const {
        std::string markup = fmt::format(R"(<path class="axis" d="M{} {}H{}"/>)", left, bottom, right());
        for (const auto& [value, label] : plot_.y.ticks) {
            markup += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left, y_of(value), right());
            markup += fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", left - 8, y_of(value) + 4,
                                  escaped(label));
        }
        for (const auto& [value, label] : plot_.x.ticks) {
            markup += fmt::format(R"(<path class="axis" d="M{:.1f} {}v5"/>)", x_of(value), bottom);
            markup += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x_of(value), bottom + 19,
                                  escaped(label));
        }
        return markup + fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (left + right()) / 2,
                                    height - 5, escaped(plot_.x.title));
    }

    std::string curve(std::size_t place) const {
        const Curve& curve = plot_.curves[place];
        std::string line;
        std::string dots;
        for (const auto& [x, y, tip] : curve.points) {
            line += fmt::format("{:.1f},{:.1f} ", x_of(x), y_of(y));
            if (tip.empty()) continue;
            dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5"><title>{}: {}</title></circle>)", x_of(x),
                                y_of(y), escaped(curve.label), escaped(tip));
        }
        return fmt::format("\n<g class=\"c{}\"><polyline points=\"{}\"><title>{}</title></polyline>{}</g>",
                           place % colour_count, line, escaped(curve.label), dots);
    }

    const Plot& plot_;
    double width_;
};

}  // namespace

std::string draw(const Plot& plot) {
    std::string legend;
    for (std::size_t place = 0; place < plot.curves.size(); ++place)
        legend +=
            fmt::format(R"(<li><i class="c{}"></i>{}</li>)", place % colour_count, escaped(plot.curves[place].label));
    return fmt::format(
        "<figure{}><figcaption><h2>{}</h2><p>{}</p></figcaption>\n{}\n<ul class=\"legend\">{}</ul></figure>\n",
        plot.width == Width::Full ? R"( class="full")" : "", escaped(plot.title), escaped(plot.caption),
        Canvas{plot}.svg(), legend);
}

}  // namespace berth::sim
