#include "model/tokens.hpp"

#include <algorithm>
#include <climits>

namespace manychain::detail {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

class Lexer {
 public:
  std::vector<Token> code, macros, directives;

  explicit Lexer(std::string_view source) : source_(source) {
    start_line();
    while (skip_space(false), at_ < source_.size()) {
      if (peek() == '#') {
        read_directive();
      } else if (const Token token = read_token(); disabled_depth_ == 0) {
        code.push_back(token);
      }
    }
  }

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  [[nodiscard]] bool sees(std::string_view text) const {
    return source_.substr(at_).starts_with(text);
  }

  void start_line() {
    ++line_;
    line_start_ = at_;
    indent_ = source_.substr(at_, source_.find_first_not_of(" \t", at_) - at_);
  }
  void step() {
    if (at_ < source_.size() && source_[at_++] == '\n') start_line();
  }
  void step_past(std::string_view ending) {
    while (at_ < source_.size() && !sees(ending)) step();
    at_ = std::min(at_ + ending.size(), source_.size());
  }

  void skip_space(bool stops_at_line_end) {
    for (;;) {
      if (sees("//")) {
        at_ = std::min(source_.find('\n', at_), source_.size());
      } else if (sees("/*")) {
        at_ += 2;
        step_past("*/");
      } else if (sees("\\\n") || sees("\\\r\n")) {
        at_ = source_.find('\n', at_);
        step();
      } else if (peek() > '\0' && peek() <= ' ' && !(stops_at_line_end && peek() == '\n')) {
        step();
      } else {
        return;
      }
    }
  }

  [[nodiscard]] Token token_here(Token::Kind kind, std::string_view text = {}) const {
    return {kind, text, at_, line_, static_cast<int>(at_ - line_start_) + 1, indent_};
  }

  Token read_token() {
    Token token = token_here(Token::Kind::symbol);
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      token.kind = Token::Kind::number;
      while (is_in_word(peek()) || peek() == '.' || (peek() == '\'' && is_in_word(peek(1)))) {
        const bool has_sign = std::string_view("eEpP").find(peek()) != std::string_view::npos &&
                              (peek(1) == '+' || peek(1) == '-');
        at_ += has_sign ? 2 : 1;
      }
    } else if (sees("R\"")) {
      token.kind = Token::Kind::quoted;
      const std::string_view mark = source_.substr(at_ + 2, source_.find('(', at_) - at_ - 2);
      step_past(")" + std::string(mark) + '"');
    } else if (is_in_word(peek())) {
      token.kind = Token::Kind::name;
      while (is_in_word(peek())) ++at_;
    } else if (const char quote = peek(); quote == '"' || quote == '\'') {
      token.kind = Token::Kind::quoted;
      for (++at_; at_ < source_.size() && peek() != quote && peek() != '\n'; step()) {
        if (peek() == '\\') step();
      }
      if (peek() == quote) ++at_;
    } else {
      std::size_t length = std::min<std::size_t>(3, source_.size() - at_);
      constexpr std::string_view joined =
          "<<= >>= ... <=> :: -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ##";
      while (length > 1 && (peek(1) <= ' ' || !is_among(source_.substr(at_, length), joined))) {
        --length;
      }
      at_ += length;
    }
    token.text = source_.substr(token.offset, at_ - token.offset);
    return token;
  }

  void read_directive() {
    Token whole = token_here(Token::Kind::directive);
    std::vector<Token> words;
    while (skip_space(true), at_ < source_.size() && peek() != '\n') words.push_back(read_token());
    whole.text = source_.substr(whole.offset, words.back().end() - whole.offset);
    const std::string_view verb = words.size() > 1 ? words[1].text : "";
    if (disabled_depth_ > 0) {
      if (verb.starts_with("if")) ++disabled_depth_;
      if (verb == "endif" || (disabled_depth_ == 1 && verb.starts_with("el"))) --disabled_depth_;
    } else if (verb == "if" && words.size() == 3 && words[2].text == "0") {
      disabled_depth_ = 1;
    } else if (verb == "define" && words.size() > 3) {
      macros.push_back(token_here(Token::Kind::directive, "#"));
      macros.insert(macros.end(), words.begin() + 3, words.end());
      macros.push_back(token_here(Token::Kind::directive, "\n"));
    } else {
      directives.push_back(whole);
    }
  }

  std::string_view source_, indent_;
  std::size_t at_ = 0, line_start_ = 0;
  int line_ = 0;
  int disabled_depth_ = 0;  ///< of conditionals, within `#if 0`
};

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
  if (word.empty()) return false;
  for (auto at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

Tokens::Tokens(std::string_view source) : source_(source) {
  Lexer lexer(source);
  tokens_ = std::move(lexer.code);
  directives_ = std::move(lexer.directives);
  first_macro_ = size();
  tokens_.insert(tokens_.end(), lexer.macros.begin(), lexer.macros.end());
  if (!match_brackets()) tokens_.clear();
  for (int i = 0; i < size(); ++i) {
    if (is(i, "<") && tokens_[i].partner < 0 && is_name(i - 1)) match_template_brackets(i);
  }
}

bool Tokens::match_brackets() {
  constexpr std::string_view openers = "([{#", closers = ")]}\n";
  for (int i = 0, open = -1; i < size(); ++i) {
    Token& token = tokens_[i];
    token.parent = open;
    if (token.text == "#" && token.kind == Token::Kind::symbol) continue;  // an operator in macros
    if (openers.find(token.text[0]) != std::string_view::npos && token.text.size() == 1) open = i;
    const std::size_t kind = closers.find(token.text[0]);
    if (kind != std::string_view::npos) {
      if (open < 0 || tokens_[open].text[0] != openers[kind]) return false;
      token.partner = open;
      tokens_[open].partner = i;
      token.parent = open = tokens_[open].parent;
    }
    if (i + 1 == size() && open >= 0) return false;
  }
  return true;
}

void Tokens::match_template_brackets(int opening) {
  constexpr int longest_list = 64;
  const bool has_defaults = is(opening - 1, "template");
  std::vector<int> open;
  std::vector<std::pair<int, int>> pairs;
  int i = opening;
  bool has_comma = false;
  do {
    if (is_end(i) || i > opening + longest_list || is(i, "; { && || ? <= >= == != and or") ||
        (is(i, assignments) && !has_defaults)) {
      return;
    }
    if (is(i, "<")) open.push_back(i);
    for (std::size_t n = is(i, "> >>") ? tokens_[i].text.size() : 0; n > 0; --n) {
      if (open.empty() || (*this)[i + 1].kind == Token::Kind::number) return;
      pairs.emplace_back(open.back(), i);
      open.pop_back();
    }
    i = after(i);
    has_comma |= is(i, ",");
  } while (!open.empty());
  // `f(a < b, c > d)` has two comparisons.
  if (has_comma && !has_defaults && !is(i, "( :: { & *") && is((*this)[opening].parent, "("))
    return;
  for (const auto& [left, right] : pairs) {
    for (int inner = left + 1; inner < right; ++inner) {
      if (tokens_[inner].parent == tokens_[left].parent) tokens_[inner].parent = left;
    }
    tokens_[left].partner = right;
    tokens_[right].partner = left;
  }
}

const Token& Tokens::operator[](int i) const {
  static const Token none;
  return i >= 0 && i < size() ? tokens_[i] : none;
}

bool Tokens::is(int i, std::string_view words) const { return is_among((*this)[i].text, words); }

bool Tokens::is_name(int i) const {
  return (*this)[i].kind == Token::Kind::name &&
         !is(i,
             "if else for while do switch case default return break continue goto new delete throw "
             "sizeof operator using namespace typename struct class union enum and or not xor "
             "bitand bitor compl requires concept");
}

bool Tokens::is_decimal(int i) const {
  return (*this)[i].kind == Token::Kind::number &&
         (*this)[i].text.find_first_not_of("0123456789'") == std::string_view::npos;
}

bool Tokens::is_floating(int i) const {
  const std::string_view text = (*this)[i].text;
  return (*this)[i].kind == Token::Kind::number &&
         text.find_first_of(".eE") < text.find_first_of("xX");
}

bool Tokens::ends_operand(int i) const {
  return is_name(i) || (*this)[i].kind == Token::Kind::number || is(i, "]") ||
         (is(i, ")") && !opens_header((*this)[i].partner));
}

bool Tokens::is_subscript(int i) const {
  return is(i, "[") && !is(i + 1, "[") && ends_operand(i - 1) && !is(i - 1, "auto");
}

bool Tokens::opens_header(int i) const {
  return is(i, "(") && is(i - 1, "if for while switch constexpr");
}

bool Tokens::opens_code(int i) const {
  if (!is(i, "{")) return false;
  for (int j = i - 1; j > (*this)[i].parent && !is(j, "; } { ) = ,"); j = before(j)) {
    if (is(j, "namespace struct class union enum extern")) return false;
  }
  return true;
}

int Tokens::after(int i) const { return std::max(i, (*this)[i].partner) + 1; }

int Tokens::before(int i) const {
  const int partner = (*this)[i].partner;
  return (partner >= 0 ? std::min(i, partner) : i) - 1;
}

bool Tokens::is_end(int i) const {
  return i >= size() || i == first_macro_ || (tokens_[i].partner >= 0 && tokens_[i].partner < i);
}

int Tokens::statement_start(int i) const {
  int j = i - 1;
  for (; j > (*this)[i].parent; j = before(j)) {
    const bool ends_block =
        is(j, "}") && ((*this)[j + 1].kind == Token::Kind::name || is(j + 1, "{ [ ++ --"));
    if (is(j, "; else do") || ends_block || (is(j, ")") && opens_header((*this)[j].partner))) break;
  }
  return j + 1;
}

int Tokens::statement_end(int i) const {
  while (is(i, "if for while switch")) {
    const bool may_have_else = is(i, "if");
    i = after(i + (is(i + 1, "constexpr") ? 2 : 1));
    if (!may_have_else) continue;
    i = statement_end(i);
    if (!is(i, "else")) return i;
    ++i;
  }
  if (is(i, "{")) return after(i);
  if (is(i, "do")) i = statement_end(i + 1);
  while (!is_end(i) && !is(i, ";")) i = after(i);
  return is(i, ";") ? i + 1 : i;
}

int Tokens::expression_end(int i) const {
  while (!is_end(i) && !is(i, ", ;")) i = after(i);
  return i;
}

std::vector<TokenRange> Tokens::parts(int bracket, std::string_view separator) const {
  std::vector<TokenRange> found{{bracket + 1, (*this)[bracket].partner}};
  for (int i = bracket + 1; i < (*this)[bracket].partner; i = after(i)) {
    if (!is(i, separator)) continue;
    found.push_back({i + 1, found.back().end});
    found[found.size() - 2].end = i;
  }
  return found;
}

std::string_view Tokens::text(TokenRange range) const {
  const std::size_t first = (*this)[range.begin].offset;
  return range.begin < range.end ? source_.substr(first, (*this)[range.end - 1].end() - first) : "";
}

void Edits::put_before(const Token& token, std::string text) {
  edits_.push_back({token.offset, 0, std::ssize(edits_), std::move(text)});
}

void Edits::put_after(const Token& token, std::string text) {
  edits_.push_back({token.end(), 0, -static_cast<long>(edits_.size()) - 1, std::move(text)});
}

void Edits::replace(const Token& token, std::string text) {
  text.append(std::ranges::count(token.text, '\n'), '\n');
  edits_.push_back({token.offset, token.text.size(), LONG_MAX, std::move(text)});
}

void Edits::wrap(const Tokens& tokens, TokenRange range, std::string left, std::string right) {
  put_before(tokens[range.begin], std::move(left));
  put_after(tokens[range.end - 1], std::move(right));
}

std::string Edits::applied_to(std::string_view source) {
  std::ranges::sort(edits_, {}, [](const Edit& e) { return std::pair(e.offset, e.order); });
  std::string result;
  std::size_t copied = 0;
  for (const Edit& edit : edits_) {
    result.append(source.substr(copied, edit.offset - copied)).append(edit.text);
    copied = edit.offset + edit.length;
  }
  return result.append(source.substr(copied));
}

}  // namespace manychain::detail
