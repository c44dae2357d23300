/// Putting text into HTML and SVG.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace berth::sim {

/// Safe between tags and within a quoted attribute, and always UTF-8.
inline std::string escaped(std::string_view text) {
    std::string markup;
    for (const char letter : printable(text)) {
        switch (letter) {
            case '&': markup += "&amp;"; break;
            case '<': markup += "&lt;"; break;
            case '>': markup += "&gt;"; break;
            case '"': markup += "&quot;"; break;
            case '\'': markup += "&#39;"; break;
            default: markup += letter;
        }
    }
    return markup;
}

}  // namespace berth::sim
