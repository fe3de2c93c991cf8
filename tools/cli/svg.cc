#include "svg.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "console.h"
#include "report.h"

namespace cli {
namespace {

using bitsieve::Info;

constexpr double kWidth = 760;
constexpr double kLeft = 70;
constexpr double kPlotWidth = kWidth - kLeft - 40;
constexpr const char* kInk = "#1f2937";
constexpr const char* kFaint = "#e5e7eb";
constexpr const char* kBlue = "#2563eb";
constexpr const char* kRed = "#dc2626";

class Canvas {
 public:
  void text(double x, double y, const std::string& words, const char* anchor = "start",
            const char* style = "") {
    out_ << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "' " << style << ">";
    for (const char c : words) {
      if (c == '<' || c == '>' || c == '&') {
        out_ << "&#" << int{c} << ";";
      } else {
        out_ << c;
      }
    }
    out_ << "</text>\n";
  }

  void box(double x, double y, double width, double height, const char* colour) {
    out_ << "<rect x='" << x << "' y='" << y << "' width='" << width << "' height='" << height
         << "' fill='" << colour << "'/>\n";
  }

  void line(const std::vector<std::pair<double, double>>& points, const char* colour,
            const char* style = "") {
    out_ << "<polyline fill='none' stroke='" << colour << "' " << style << " points='";
    for (const auto& [x, y] : points) out_ << x << "," << y << " ";
    out_ << "'/>\n";
  }

  void dot(double x, double y) {
    out_ << "<circle cx='" << x << "' cy='" << y << "' r='5' fill='" << kInk << "'/>\n";
  }

  std::string finish(double height) const {
    std::ostringstream page;
    page << "<svg xmlns='http://www.w3.org/2000/svg' width='" << kWidth << "' height='" << height
         << "' font-family='sans-serif' font-size='12' fill='" << kInk
         << "'>\n<rect width='100%' height='100%' fill='white'/>\n"
         << out_.str() << "</svg>\n";
    return page.str();
  }

 private:
  std::ostringstream out_;
};

void draw_strip(Canvas& canvas, const std::vector<double>& strip, double base, double full) {
  canvas.box(kLeft, base - full, kPlotWidth, full, kFaint);
  const double step = kPlotWidth / static_cast<double>(strip.size());
  double x = kLeft;
  for (const double fill : strip) {
    const double height = fill == 0 ? 0 : std::max(1.0, fill * full);
    canvas.box(std::exchange(x, x + step), base - height, step - 1, height, kBlue);
  }
}

// Each drawing starts at `top` and returns its bottom.

double draw_segments(Canvas& canvas, const Info& info, double top) {
  constexpr double kHeight = 36;
  canvas.text(kLeft, top, "Cells set, from the start of each segment to its end", "start",
              "font-weight='bold'");
  for (std::size_t i = 0; i < info.segments.size(); ++i, top += kHeight + 28) {
    const bitsieve::SegmentInfo& segment = info.segments[i];
    canvas.text(kLeft, top + 22,
                "segment " + std::to_string(i) + ": " + grouped(segment.keys) + " keys in " +
                    grouped(segment.pages) + " pages, " + percent(segment.fill) + " set  " +
                    segment.range);
    const double base = top + 28 + kHeight;
    draw_strip(canvas, segment.strip, base, kHeight);
    canvas.text(kLeft - 6, base - kHeight + 9, "100%", "end", "font-size='10'");
    canvas.text(kLeft - 6, base, "0", "end", "font-size='10'");
  }
  return top;
}

double draw_members(Canvas& canvas, const bitsieve::SegmentInfo& segment, double top) {
  constexpr double kHeight = 120;
  canvas.text(kLeft, top, "Where the members lie", "start", "font-weight='bold'");
  const double base = top + 12 + kHeight;
  draw_strip(canvas, segment.strip, base, kHeight);
  const std::size_t dots = segment.range.find("..");
  canvas.text(kLeft, base + 16, segment.range.substr(0, dots));
  canvas.text(kLeft + kPlotWidth, base + 16, segment.range.substr(dots + 2), "end");
  return base + 16;
}

// 1, 2 or 5 times a power of ten.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(std::max(1.0, least))));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

double draw_rate(Canvas& canvas, const Info& info, double top) {
  constexpr double kHeight = 240;
  constexpr int kSamples = 200;
  canvas.text(kLeft, top, "False-positive rate against keys, in the present segments", "start",
              "font-weight='bold'");
  top += 16;
  const double keys = info.keys.approximate();
  const double step =
      round_step(std::max({keys, static_cast<double>(info.capacity), 1.0}) * 1.25 / 6);
  const double most_keys = 6 * step;
  const double target = std::max(info.fpr_target, 1e-18);
  const int low = static_cast<int>(std::floor(std::log10(target))) - 4;
  const int high =
      std::min(0, static_cast<int>(std::ceil(std::log10(std::max(target, info.fpr_now)))) + 2);
  const auto x_of = [&](double n) { return kLeft + kPlotWidth * n / most_keys; };
  const auto y_of = [&](double rate) {
    return top + kHeight * std::clamp((high - std::log10(std::max(rate, 1e-300))) / (high - low),
                                      0.0, 1.0);
  };
  for (int power = low; power <= high; ++power) {
    const double y = y_of(std::pow(10, power));
    canvas.line({{kLeft, y}, {kLeft + kPlotWidth, y}}, kFaint);
    canvas.text(kLeft - 6, y + 4, power == 0 ? "1" : "1e" + std::to_string(power), "end");
  }
  for (int tick = 0; tick <= 6; ++tick) {
    const double x = x_of(tick * step);
    canvas.line({{x, top}, {x, top + kHeight}}, kFaint);
    canvas.text(x, top + kHeight + 18,
                step < 1e8 ? grouped(std::llround(tick * step)) : short_number(tick * step),
                "middle");
  }
  canvas.text(kLeft + kPlotWidth / 2, top + kHeight + 38, "keys", "middle");
  canvas.line({{kLeft, y_of(target)}, {kLeft + kPlotWidth, y_of(target)}}, kRed,
              "stroke-dasharray='6 4'");
  canvas.text(kLeft + 6, y_of(target) - 6, "target " + short_number(info.fpr_target), "start",
              "fill='#dc2626'");
  std::vector<std::pair<double, double>> curve;
  for (int i = 0; i <= kSamples; ++i) {
    const double n = most_keys * i / kSamples;
    const double rate = info.fpr_at(std::llround(n));
    if (rate <= std::pow(10, low)) curve.clear();
    curve.emplace_back(x_of(n), y_of(rate));
    if (rate > std::pow(10, high)) break;
  }
  canvas.line(curve, kBlue, "stroke-width='2'");
  canvas.dot(x_of(keys), y_of(info.fpr_now));
  const bool at_bottom = y_of(info.fpr_now) > top + kHeight - 20;
  canvas.text(x_of(keys) + 9, y_of(info.fpr_now) + (at_bottom ? -9 : 18),
              "now " + short_number(info.fpr_now));
  return top + kHeight + 38;
}

}  // namespace

std::string to_svg(const std::string& name, const Info& info) {
  Canvas canvas;
  canvas.text(kLeft, 34, bitsieve::printable(std::filesystem::path(name).filename().native()),
              "start", "font-size='18' font-weight='bold'");
  canvas.text(kLeft, 56,
              to_string(info.kind) + ", " + keys_text(info) + ", " + size_text(info.file_bytes) +
                  ", " + to_string(info.state));
  double bottom = 56;
  if (facts_of(info.kind).in_place) {
    bottom = draw_segments(canvas, info, bottom + 34);
  } else if (is_exact(info.kind) && !info.segments.empty()) {
    bottom = draw_members(canvas, info.segments.front(), bottom + 34);
  }
  if (!is_exact(info.kind)) bottom = draw_rate(canvas, info, bottom + 36);
  return canvas.finish(bottom + 24);
}

}  // namespace cli
