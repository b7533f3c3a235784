#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "model/slips.hpp"

namespace manychain::detail {
namespace {

/// What a statement does to a variable where it names it.
enum class Access { reads, sets, updates, lends };

/// Each rule looks at one variable with all of its uses.
class VariableRules {
 public:
  VariableRules(const Tokens& tokens, const Names& names) : t_(tokens), names_(names) {
    for (int i = 0; i < t_.size(); ++i) {
      if (t_.is_in_macro(i)) in_macros_.insert(t_[i].text);
    }
    for (const Function& function : names.functions()) {
      if (has_density(function.body)) gives_density_.insert(t_[function.name].text);
    }
    for (const Variable& variable : names.variables()) {
      if (is_lambda(variable) && has_density(variable.initializer))
        gives_density_.insert(t_[variable.name].text);
    }
  }

  [[nodiscard]] std::optional<Slip> kept_between_calls(const Variable& v) const {
    if (!v.is_static && v.home != Variable::Home::file) return {};
    if (v.home == Variable::Home::block && !is_constant(v)) {
      return at(v.name,
                "'{}' is `static`, so it keeps its first value for every point and data set; "
                "remove `static`",
                v);
    }
    const auto change = std::ranges::find_if(v.uses, [&](int use) { return changes(v, use); });
    if (v.is_const || change == v.uses.end()) return {};
    return at(*change,
              "'{}' is static or global, so all chains and data sets share it, and it must not "
              "change; make it a local variable, or pass a value from `prepare` with d.set",
              v);
  }

  [[nodiscard]] std::optional<Slip> never_set(const Variable& v) const {
    if (!is_plain_local(v) || v.home != Variable::Home::block || v.has_initializer) return {};
    // A real starts at 0, so it may be a sum. Anything else that is first added to has no value.
    const bool is_real = v.type == "real";
    const bool may_be_lent = is_real || (!v.uses.empty() && !changes(v, v.uses.front()));
    const auto gives_value = [&](int use) {
      switch (access_at(v, use)) {
        case Access::reads:
          return false;
        case Access::lends:
          return may_be_lent;
        case Access::updates:
          return is_real && !t_.is(verb(use), "*= /=");
        default:
          return is_real || !mentions(v, value_of(use)) || has(value_of(use), "? select");
      }
    };
    if (v.uses.empty() || std::ranges::any_of(v.uses, gives_value)) return {};
    return at(v.name,
              is_real ? "'{0}' is used but never given a value; give it one, or make it a "
                        "parameter with m.param(\"{0}\")"
                      : "'{}' is used before it has a value; give it one where it is "
                        "declared, such as `= 0` or `= {{}}`",
              v);
  }

  [[nodiscard]] std::optional<Slip> made_of_itself(const Variable& v) const {
    if (!is_plain_local(v) || v.is_array || !mentions(v, v.initializer)) return {};
    return at(v.name,
              "this declares a new '{}' and reads it before it has a value; to change the earlier "
              "one, leave out the type",
              v);
  }

  [[nodiscard]] std::optional<Slip> never_read(const Variable& v) const {
    if (!is_plain_local(v) || t_.is(t_.statement_start(v.name), "[")) return {};  // an attribute
    bool is_term = has_density(v.initializer) ||
                   (v.type != "double" && t_.is(v.name, "lp ll logp loglik log_lik target") &&
                    (!v.uses.empty() || v.initializer.end > v.initializer.begin + 2));
    TokenRange own_value;
    for (const int use : v.uses) {
      if (own_value.holds(use)) continue;
      const bool is_element = t_.is(use + 1, "[ (") && !v.is_array;  // of m.scratch, say
      if (!changes(v, use) || is_element || t_.statement_start(use) != use) return {};
      own_value = value_of(use);
      is_term |= has_density(own_value) || (v.type == "real" && t_.is(verb(use), "+= -="));
    }
    if (!v.uses.empty() && (v.home == Variable::Home::parameter || t_.is(v.name + 1, ":"))) {
      return at(v.name, "'{0}' is a copy, so its change is lost; declare it as `auto& {0}`", v);
    }
    if (is_term) {
      return at(v.name,
                "'{0}' is computed but never used, so the log-density lacks it; add `m += {0};`, "
                "or remove it",
                v);
    }
    const Variable* const outer = names_.variable_at(v.hides);
    if (outer == nullptr || outer->is_const || outer->home != Variable::Home::block ||
        v.home != Variable::Home::block || !t_.is(v.name + 1, "=") || declares_parameter(v)) {
      return {};
    }
    return at(v.name,
              "this declares a second '{}', which is never used; to change the first, leave out "
              "the type",
              v);
  }

  [[nodiscard]] std::optional<Slip> overwritten(const Variable& v) const {
    if (!is_plain_local(v) || v.is_array) return {};
    const auto replaces = [&](int use) {
      return t_.is(use + 1, "=") && t_.statement_start(use) == use && !mentions(v, value_of(use));
    };
    const auto is_unconditional = [&](int use) {
      return !t_.is(t_.statement_start(use) - 1, ") else");
    };
    int previous = v.name;
    for (const int use : v.uses) {
      const bool loses_previous = (previous == v.name || changes(v, previous)) &&
                                  has_density(value_of(previous)) && is_unconditional(use) &&
                                  t_[previous].parent == t_[use].parent &&
                                  !may_leave(previous, use);
      previous = use;
      if (replaces(use) && has_density(value_of(use)) && (loses_previous || repeats(v, use))) {
        return at(use, "this replaces the density in '{0}' before it is used; write `{0} += ...`",
                  v);
      }
    }
    return {};
  }

 private:
  [[nodiscard]] Slip at(int token, const char* what, const Variable& v) const {
    return {t_[token].line, fmt::format(fmt::runtime(what), t_[v.name].text)};
  }

  [[nodiscard]] bool is_lambda(const Variable& v) const { return t_.is(v.name + 2, "["); }

  /// A number, or an array of them, whose every use the tokens show.
  [[nodiscard]] bool is_plain_local(const Variable& v) const {
    const bool is_own =
        v.home == Variable::Home::block || (v.home == Variable::Home::parameter && !v.is_array);
    return is_own && is_among(v.type, "real double float int long auto") && !v.is_alias &&
           !v.is_static && !is_lambda(v) && !in_macros_.contains(t_[v.name].text);
  }

  /// The token after a use and its subscripts and members.
  [[nodiscard]] int verb(int use) const {
    int i = use + 1;
    while (t_.is(i, "[ .")) i = t_.is(i, ".") ? i + 2 : t_.after(i);
    return i;
  }
  [[nodiscard]] TokenRange value_of(int use) const { return {verb(use), t_.expression_end(use)}; }

  [[nodiscard]] Access access_at(const Variable& v, int use) const {
    const int next = verb(use), bracket = t_[use].parent;
    if (t_.is(next, "=")) return Access::sets;
    if (t_.is(next, assignments) || t_.is(next, "++ --") || t_.is(use - 1, "++ --"))
      return Access::updates;
    const bool is_own_call = names_.declares_function(t_[bracket - 1].text) ||
                             names_.variable_at(bracket - 1) != nullptr ||
                             t_.is_member(bracket - 1) || !t_.is_name(bracket - 1);
    const bool stands_alone = t_.is(use - 1, "( , { = ? :") && t_.is(next, ") , } ; :");
    const bool is_whole_array = v.is_array && !t_.is(use + 1, "[");
    return t_.is(use - 1, "&") || is_whole_array || (stands_alone && is_own_call) ? Access::lends
                                                                                  : Access::reads;
  }
  [[nodiscard]] bool changes(const Variable& v, int use) const {
    const Access access = access_at(v, use);
    return access == Access::sets || access == Access::updates;
  }

  static bool mentions(const Variable& v, TokenRange range) {
    const auto use = std::ranges::lower_bound(v.uses, range.begin);
    return use != v.uses.end() && *use < range.end;
  }

  [[nodiscard]] bool has_density(TokenRange range) const {
    for (int i = range.begin; i < range.end; ++i) {
      if (t_.is(i + 1, "(") && (is_density(t_[i].text) || gives_density_.contains(t_[i].text)))
        return true;
    }
    return false;
  }
  [[nodiscard]] bool declares_parameter(const Variable& v) const {
    return t_.is(v.name + 4, "param params");
  }
  [[nodiscard]] bool has(TokenRange range, std::string_view words) const {
    while (range.begin < range.end && !t_.is(range.begin, words)) ++range.begin;
    return range.begin < range.end;
  }
  [[nodiscard]] bool may_leave(int from, int to) const {
    return has({from, to}, "break continue case default");
  }

  /// Whether a variable's first value is the same in every call.
  [[nodiscard]] bool is_constant(const Variable& v) const {
    for (int i = v.initializer.begin; i < v.initializer.end; ++i) {
      const Variable* const part = names_.variable_at(i);
      if (part == nullptr || part->name >= v.name || part->is_static ||
          part->home == Variable::Home::file) {
        continue;
      }
      if (part->home != Variable::Home::block || !part->is_const || !is_constant(*part))
        return false;
    }
    return true;
  }

  /// Whether a statement runs in every turn of a loop that does nothing else with the variable.
  [[nodiscard]] bool repeats(const Variable& v, int statement) const {
    const int body = t_.is(statement - 1, ")") ? statement : t_[statement].parent;
    const int header = t_.is(body - 1, ")") ? t_[body - 1].partner : -1;
    if (!t_.is(header - 1, "for while") || v.name > header) return false;
    const int end = t_.statement_end(body);
    return !mentions(v, {header, statement}) && !mentions(v, {statement + 1, end}) &&
           !may_leave(body, end);
  }

  const Tokens& t_;
  const Names& names_;
  std::unordered_set<std::string_view> in_macros_, gives_density_;
};

}  // namespace

void find_variable_slips(const Tokens& tokens, const Names& names, std::vector<Slip>& slips) {
  constexpr std::array rules = {&VariableRules::kept_between_calls, &VariableRules::never_set,
                                &VariableRules::made_of_itself, &VariableRules::never_read,
                                &VariableRules::overwritten};
  const VariableRules file(tokens, names);
  for (const Variable& variable : names.variables()) {
    for (const auto rule : rules) {
      if (auto slip = (file.*rule)(variable)) {
        slips.push_back(std::move(*slip));
        break;
      }
    }
  }
}

}  // namespace manychain::detail
