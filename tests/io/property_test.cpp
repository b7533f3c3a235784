#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "io/csv_records.hpp"
#include "io/files.hpp"
#include "io/text.hpp"

namespace manychain::test {
namespace {

// Any bit pattern but NaN.
Numbers random_numbers(std::mt19937_64& random, std::size_t count) {
  Numbers values(count);
  for (double& value : values) {
    value = std::bit_cast<double>(random());
    if (std::isnan(value)) value = -HUGE_VAL;
  }
  return values;
}

std::string random_text(std::mt19937_64& random, std::string_view alphabet, std::size_t length) {
  std::string text(length, ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

}  // namespace

class Property : public Files {
 protected:
  /// RapidCheck chooses, and shrinks, the size of a case and the seed of its contents.
  static void check(const std::function<void(std::size_t, std::mt19937_64&)>& property) {
    EXPECT_TRUE(rc::check([&](std::uint8_t size, std::uint64_t seed) {
      std::mt19937_64 random(seed);
      property(size + 1U, random);
    }));
  }
};

TEST_F(Property, TablesReadTheSameInEveryDialect) {
  check([&](std::size_t rows, std::mt19937_64& random) {
    const char separator = ",;\t"[random() % 3];
    const char* const line_end = random() % 2 == 1 ? "\n" : "\r\n";
    const bool decimal_comma = separator != ',' && random() % 2 == 1;
    const Numbers values = random_numbers(random, rows);
    std::string text =
        fmt::format("{0}id{1}y{2}", random() % 2 == 1 ? "A title\n\n" : "", separator, line_end);
    Names labels;
    for (const double value : values) {
      labels.push_back(random_text(random, "=+-@'\"#a", 1) +
                       random_text(random, "a,;\"' \t\n|=", random() % 6) + "x" +
                       std::to_string(labels.size()));
      std::string number = fmt::format("{}", value);
      if (decimal_comma) std::replace(number.begin(), number.end(), '.', ',');
      text += detail::io::csv_text(labels.back()) + separator + number + line_end;
    }
    const Data data = csv(text);
    RC_ASSERT(numbers(data.at("y")) == values);
    const DataSets sets(data, "id");
    for (std::size_t set = 0; set < rows; ++set) RC_ASSERT(sets.label(set) == labels[set]);
  });
}

TEST_F(Property, DrawsReadBackExactlyWithRowsInAnyOrder) {
  check([&](std::size_t size, std::mt19937_64& random) {
    SampleResult result;
    result.draws.names = {"mu", "z[0,1]"};
    result.draws.chains = 1 + size % 5;
    result.draws.draws = 1 + size / 5;
    result.draws.values = random_numbers(random, 2 * result.draws.chains * result.draws.draws);
    write_draws(result, folder / "run.csv");
    Names lines;
    std::ifstream file(folder / "run.csv");
    for (std::string line; std::getline(file, line);) lines.push_back(line);
    std::shuffle(lines.begin() + 1, lines.end(), random);
    const Draws read = draws(fmt::format("{}", fmt::join(lines, "\n")));
    RC_ASSERT(read.chains == result.draws.chains);
    RC_ASSERT(read.values == result.draws.values);
  });
}

TEST_F(Property, JsonNumbersReadBackExactly) {
  check([&](std::size_t size, std::mt19937_64& random) {
    Numbers values = random_numbers(random, size);
    std::erase(values, -HUGE_VAL);
    RC_ASSERT(numbers(json(fmt::format("{{\"y\": [{}]}}", fmt::join(values, ","))).at("y")) ==
              values);
  });
}

TEST_F(Property, DamagedDrawsAreConsistentOrRefusedInValidText) {
  check([&](std::size_t size, std::mt19937_64& random) {
    std::string text = "chain,draw,x,\"y\"\n1,1,0.5,1\n1,2,NA,2\n2,1,1e3,3\n2,2,-4,4\n";
    for (std::size_t edit = 0; edit <= size % 4; ++edit) {
      text.replace(random() % text.size(), random() % 3,
                   random_text(random, ",;\"\n #.1x\xFF", random() % 3));
    }
    try {
      const Draws read = draws(text);
      RC_ASSERT(read.values.size() == read.names.size() * read.chains * read.draws);
    } catch (const InputError& error) {
      RC_ASSERT(detail::io::is_utf8(error.what()));
    }
  });
}

}  // namespace manychain::test
