#include <algorithm>
#include <functional>
#include <manychain/json.hpp>

#include "json/json_writer.hpp"
#include "support/fields.hpp"

namespace manychain {
namespace detail {
namespace {

/// Writes a value in the form that its type decides, and a record by its list of fields.
class ResultWriter {
 public:
  explicit ResultWriter(JsonWriter& json) : json_(json) {}

  template <class T>
  void write(const T& value) {
    if constexpr (requires { json_.value(value); }) {
      json_.value(value);
    } else if constexpr (std::is_enum_v<T>) {
      json_.value(std::string(name_of(value)));
    } else {
      json_.object([&] {
        for_each_field<T>([&](const char* name, auto member) { field(value, name, member); });
      });
    }
  }

  void write(const std::filesystem::path& file) { json_.value(file.string()); }

  template <class T>
  void write(const std::optional<T>& value) {
    if (!value) return json_.null();
    write(*value);
  }

  template <class T>
  void write(const std::vector<T>& items) {
    if constexpr (has_key<T>()) {
      json_.object([&] {
        for (const T& item : items) entry(key_of(item), item);
      });
    } else {
      json_.array([&] {
        for (const T& item : items) write(item);
      });
    }
  }

  template <class T>
  void write(const std::vector<std::pair<std::string, T>>& pairs) {
    json_.object([&] {
      for (const auto& [name, value] : pairs) entry(name, value);
    });
  }

  void entry(const auto& key, const auto& value) {
    json_.key(key);
    write(value);
  }

 private:
  static const std::string& key_of(const GroupedResult::Group& group) { return group.label; }
  static const std::string& key_of(const auto& variable) { return variable.name; }

  template <class Record>
  void field(const Record& record, const char* name, auto member) {
    if constexpr (std::is_base_of_v<Posterior, Record>) {
      if (is_same_member(member, &Posterior::first_nan)) {
        return point(name, record.first_nan, record.variables);
      }
    } else if constexpr (std::is_same_v<Record, CompileResult>) {
      const bool is_for_cuda = is_same_member(member, &CompileResult::registers) ||
                               is_same_member(member, &CompileResult::spill_bytes) ||
                               is_same_member(member, &CompileResult::stack_bytes);
      if (is_for_cuda && record.device != "cuda") return;
    }
    entry(name, std::invoke(member, record));
  }

  void point(const char* name, const std::vector<double>& values,
             const std::vector<VariableSummary>& variables) {
    json_.key(name);
    if (values.empty()) return json_.null();
    json_.object([&] {
      for (std::size_t i = 0; i < std::min(values.size(), variables.size()); ++i) {
        entry(variables[i].name, values[i]);
      }
    });
  }

  JsonWriter& json_;
};

std::string document(const auto& result) {
  JsonWriter json;
  ResultWriter(json).write(result);
  return json.take();
}

}  // namespace
}  // namespace detail

std::string to_json(const SampleResult& result) { return detail::document(result); }
std::string to_json(const GroupedResult& result) { return detail::document(result); }
std::string to_json(const CalibrateResult& result) { return detail::document(result); }
std::string to_json(const StudyResult& result) { return detail::document(result); }
std::string to_json(const OptimizeResult& result) { return detail::document(result); }
std::string to_json(const Diagnosis& result) { return detail::document(result); }
std::string to_json(const CompileResult& result) { return detail::document(result); }

std::string to_json(const std::vector<DeviceInfo>& devices) {
  return detail::document(std::vector{std::pair{std::string("devices"), devices}});
}

}  // namespace manychain
