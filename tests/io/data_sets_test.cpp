#include <cmath>

#include "io/files.hpp"

namespace manychain::test {

using Sets = Files;

TEST_F(Sets, LabelsKeepTheirTextAndOrder) {
  const DataSets sets(csv("ID,y\n007,1\n7,2\n007,3\n\"a,\"\"b\",4\n"), "id");
  ASSERT_EQ(sets.size(), 3);
  EXPECT_EQ((Names{sets.label(0), sets.label(1), sets.label(2)}), (Names{"007", "7", "a,\"b"}));
  EXPECT_EQ(numbers(sets.at("y", 0)), (Numbers{1, 3}));
  EXPECT_EQ(sets.at("y", 1).shape, Shape{1});
}

TEST_F(Sets, LabelsThatDifferOnlyInSpacesAreOneAndKeepTheFirstSpelling) {
  for (const std::string other : {"N\u00A0S", "N  S", "N\tS", "N\u202FS", "N \u2009S", "N\u3000S",
                                  "N S\u2003", "\uFEFFN S\u200B"}) {
    SCOPED_TRACE(other);
    Data data = csv("id,y\n" + other + ",1\nNS,2\nN S,3\nn s,4\n");
    data.merge(json(R"({"id": [" N S "], "dose": [10]})"));
    const DataSets sets(data, "id");
    ASSERT_EQ(sets.size(), 3);
    EXPECT_EQ(sets.label(0), other);
    EXPECT_EQ(numbers(sets.at("y", 0)), (Numbers{1, 3}));
    EXPECT_EQ(numbers(sets.at("dose", 0)), Numbers{10});
  }
}

TEST_F(Sets, TablesWithTheColumnAreJoinedAndOthersShared) {
  Data data = csv("id,y\na,1\nb,2\nc,3\na,4\n");
  data.merge(csv("id,dose\nz,9\nb,20\na,10\n")).merge(json(R"({"grid": [5, 6, 7, 8]})"));
  const DataSets sets(data, "id");
  ASSERT_EQ(sets.size(), 3);
  EXPECT_EQ(numbers(sets.at("dose", 0)), Numbers{10});
  EXPECT_EQ(numbers(sets.at("dose", 1)), Numbers{20});
  EXPECT_REFUSED(sets.at("dose", 2), "no row labelled 'c'");
  EXPECT_EQ(numbers(sets.at("y", 2)), Numbers{3});
  EXPECT_TRUE(sets.is_split("dose"));
  EXPECT_FALSE(sets.is_split("grid"));
  EXPECT_EQ(numbers(sets.at("grid", 1)), (Numbers{5, 6, 7, 8}));
}

TEST_F(Sets, JsonArraysAsLongAsTheColumnAreSplit) {
  const DataSets sets(json(R"({"id": [9007199254740993, 9007199254740992, 9007199254740993],
                               "X": [[1, 2], [3, 4], [5, 6]], "prior": [0, 1], "K": 2})"),
                      "id");
  EXPECT_EQ(sets.label(0), "9007199254740993");
  EXPECT_EQ(numbers(sets.at("X", 0)), (Numbers{1, 2, 5, 6}));
  EXPECT_EQ(sets.at("X", 1).shape, (Shape{1, 2}));
  EXPECT_FALSE(sets.is_split("prior"));
  EXPECT_EQ(numbers(sets.at("K", 1)), Numbers{2});
}

TEST_F(Sets, AGapSpoilsOnlyItsOwnSet) {
  const Data table = Data().set_labels("id", {"a", "b", "a", "b"}).set("y", {1, 2, 3, NAN});
  for (const Data& data : {table, csv("id,y\na,1\nb,2\na,3\nb,NA\n")}) {
    const DataSets sets(data, "id");
    EXPECT_EQ(numbers(sets.at("y", 0)), (Numbers{1, 3}));
    EXPECT_REFUSED(sets.at("y", 1), "row 4");
    EXPECT_REFUSED(DataSets(data).at("y", 0), "row 4");
  }
}

TEST_F(Sets, BadColumnsAreRefused) {
  EXPECT_REFUSED(DataSets(csv("id,y\na,1\n"), "patient"), "they have 'id', 'y'");
  EXPECT_REFUSED(DataSets(csv("id,y\na,1\n,2\n"), "id"), "no label in row 2");
  EXPECT_REFUSED(DataSets(csv("id,y\nM\xFCller,1\n"), "id"), "UTF-8");
  EXPECT_REFUSED(DataSets(Data().set("id", 1), "id"), "not a column");
}

TEST_F(Sets, AHundredThousandRaggedSets) {
  constexpr std::size_t count = 100'000;
  std::string text = "id,y\n";
  for (std::size_t pass = 0; pass < 3; ++pass) {
    for (std::size_t set = 0; set < count; ++set) {
      if (pass <= set % 3) text += "v" + std::to_string(set) + "," + std::to_string(set) + "\n";
    }
  }
  const DataSets sets(csv(text), "id");
  ASSERT_EQ(sets.size(), count);
  for (std::size_t set = 0; set < count; ++set) {
    ASSERT_EQ(numbers(sets.at("y", set)), Numbers(set % 3 + 1, set));
  }
}

}  // namespace manychain::test
