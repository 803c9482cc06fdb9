#include "results/report/html.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace cts {
namespace {

constexpr std::string_view style_sheet = R"(
:root { color-scheme: light dark; --line: #d0d7de; --dim: #57606a; --good: #d7f5dd; --bad: #ffd9d6; --warn: #fff1c2;
  --none: #f1f3f5; }
@media (prefers-color-scheme: dark) { :root { --line: #444c56; --dim: #9da7b1; --good: #17402a; --bad: #63201f;
  --warn: #50410f; --none: #24292f; } }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 1.5rem auto; padding: 0 1rem;
  overflow-wrap: break-word; }
header { padding: .8rem 1.2rem; border-radius: 8px; }
h1 { margin: 0; font-size: 1.9rem; }
h2 { margin: 1.8rem 0 .5rem; border-bottom: 1px solid var(--line); font-size: 1.25rem; }
h3 { margin: .8rem 0 .2rem; font-size: 1rem; }
p, ul { margin: .3rem 0; }
small, dt, .note { color: var(--dim); }
small { display: block; }
.banner { margin-top: .5rem; padding: .4rem 1.2rem; border-radius: 8px; font-weight: 600; }
.good { background: var(--good); } .bad { background: var(--bad); }
.warn { background: var(--warn); } .none { background: var(--none); }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; margin: .4rem 0; }
th, td { border: 1px solid var(--line); padding: .25rem .6rem; text-align: left; vertical-align: top; }
.grid td, .grid th { text-align: center; vertical-align: middle; }
.grid td { min-width: 4rem; }
.table td, .table th { font-size: .9rem; overflow-wrap: anywhere; min-width: 7rem; }
.table tr:first-child th { background: var(--none); }
.table th:first-child { min-width: 16rem; }
.table small { font-weight: normal; }
.heat td, .heat th { padding: .1rem .3rem; font-size: .75rem; white-space: nowrap; text-align: right; }
.heat th:first-child { position: sticky; left: 0; background: var(--none); text-align: left; }
.lanes { border-collapse: separate; border-spacing: .6rem 0; }
.lanes th, .lanes td { border: 0; padding: .3rem 0; }
.lanes td:first-child { color: var(--dim); white-space: nowrap; vertical-align: middle; }
.lanes th + th { text-align: center; border-bottom: 2px solid var(--dim); }
.lanes td + td { min-width: 14rem; background: linear-gradient(var(--line), var(--line)) center / 2px 100% no-repeat; }
.call { padding: .3rem .6rem; border: 1px solid var(--line); border-radius: 6px; overflow-wrap: anywhere; }
.mark { padding: .05rem .4rem; border-radius: 4px; white-space: nowrap; }
a { color: inherit; text-decoration: none; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .1rem 1rem; margin: .3rem 0 .6rem; }
dd { margin: 0; }
summary { cursor: pointer; margin: .25rem 0; }
details > dl { margin-left: 1.2rem; }
pre { background: var(--none); padding: .5rem; white-space: pre-wrap; }
* { print-color-adjust: exact; -webkit-print-color-adjust: exact; }
)";

}  // namespace

Html::Html(std::string_view tag, const Html& content, std::string_view value)
    : markup_(fmt::format("<{}>{}</{}>\n", replaced(std::string{tag}, "{}", as_markup(value)), content.markup_,
                          tag.substr(0, tag.find(' ')))) {}

std::string Html::page(const std::string& title) const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                     as_markup(title), style_sheet, markup_);
}

Html mark(const std::string& text, const char* tone) { return {R"(span class="mark {}")", text, tone}; }

Html side_note(const std::string& text) { return {R"(p class="note")", text}; }

Html section(const char* title, const Html& content) { return content.empty() ? Html{} : Html{"h2", title} + content; }

Html folded(const Html& title, const Html& content) { return {"details", Html{"summary", title} + content}; }

Html html_list(const std::vector<std::string>& items) {
  Html list;
  for (const auto& item : items) list += Html{"li", item};
  return {"ul", list};
}

Html html_fields(const std::vector<std::pair<std::string, std::string>>& fields) {
  Html list;
  for (const auto& [label, value] : fields) {
    if (!value.empty()) list += Html{"dt", label} + Html{"dd", value};
  }
  return {"dl", list};
}

Html html_row(const std::vector<Html>& cells, std::string_view tag) {
  Html row;
  for (const Html& cell : cells) row += Html{tag, cell};
  return {"tr", row};
}

Html html_table(const std::vector<Html>& titles, const Html& rows) {
  return {R"(div class="scroll")", Html{"table", html_row(titles, "th") + rows}};
}

}  // namespace cts
