#include "io/files.hpp"
#include "io/limits.hpp"

namespace manychain::test {

using CsvData = Files;

TEST_F(CsvData, EveryOrdinaryFormGivesTheCleanResult) {
  for (const char* text : {
           "y,sigma\n28.5,15\n-3,1200\n",
           "y,sigma\n28.5,15\n-3,1200",
           "\xEF\xBB\xBFy,sigma\r\n28.5,15\r\n-3,1200\r\n",
           "y,sigma\r28.5,15\r-3,1200\r",
           "\"y\",\"sigma\"\n\"28.5\",\"15\"\n\"-3\",\"1200\"\n",
           "y;sigma\n28,5;15\n-3;1200\n",
           "y;sigma\n28.5;15\n-3;1200\n",
           "y;sigma\n28,5;15\n-3;1.200\n",
           "y;sigma\n28,500;15\n-3;1 200\n",
           "sep=;\ny;sigma\n2,85E+01;15\n-3;1200\n",
           "y,sigma\n28.5,15\n-3,\"1,200\"\n",
           "y,sigma\n\"28,5\",15\n\u22123,+1.2e3\n",
           "y\tsigma\n28.5\t15\n-3\t1200\n",
           "y|sigma\n28.5|15\n-3|1200\n",
           "\"y\" \"sigma\"\n\"1\" 28.5 15\n\"2\" -3 1200\n",
           "\"y\",\"sigma\"\n\"1\",28.5,15\n\"2\",-3,1200\n",
           "\"\",\"y\",\"sigma\"\n\"1\",28.5,15\n\"2\",-3,1200\n",
           ",y,sigma\n0,28.5,15\n1,-3,1200\n",
           "# y sigma\n2.85e+01 1.5e+01\n-3.0e+00 1.2e+03\n",
           "Eight schools\ny,sigma\n28.5,15\n-3,1200\n",
           "Eight schools,\n,\ny,sigma\n28.5,15\n-3,1200\n",
           "Schools, coached\ny,sigma\n28.5,15\n-3,1200\n",
           "Year,1981\n\ny,sigma\n28.5,15\n-3,1200\n",
           "# one, two\ny,sigma\n28.5,15\n# checked\n-3,1200\n",
           "\ny,sigma\n\n28.5,15\n,\n  \n-3,1200\n,\n\n",
           "y,sigma,,\n28.5,15,,\n-3,1200,,\n",
           " Y , SIGMA\xC2\xA0\n 28.5 , \"15\" \n-3\t,1200\n",
           "school,y,note,sigma\n#1,28.5,\"a, \"\"b\"\"\nc\",15\nM\xFCller,-3,5\" tall,1200\n",
           "y,sigma,place\n28.5,15,a 1 2 3 4 b\n-3,1200,c 5 6 7 8 d\n",
           "y,sigma,tags\n28.5,15,a;1;2;3\n-3,1200,b;4;5;6\n",
           "y,sigma,x,x\n28.5,15,NA\n-3,1200\n",
       }) {
    SCOPED_TRACE(text);
    const Data data = csv(text);
    EXPECT_EQ(numbers(data.at("y")), (Numbers{28.5, -3}));
    EXPECT_EQ(numbers(data.at("sigma")), (Numbers{15, 1200}));
  }
}

TEST_F(CsvData, OneColumn) {
  for (const char* text : {"y\n1.5\n2.25\n", "y\n1,5\n2,25\n", "Heights\n\ny\n1.5\n\n2.25\n"}) {
    EXPECT_EQ(numbers(csv(text).at("y")), (Numbers{1.5, 2.25})) << text;
  }
  EXPECT_REFUSED(csv("y\n1\n\"\"\n2\n").at("y"), "missing value in row 2");
  EXPECT_REFUSED(csv("y\n#N/A\n2\n").at("y"), "row 1");
}

TEST_F(CsvData, TruthValuesAreOneAndZero) {
  EXPECT_EQ(numbers(csv("y,x\nTRUE,a\nFalse,b\n").at("y")), (Numbers{1, 0}));
}

TEST_F(CsvData, AGapIsAnErrorOnlyInAColumnThatIsUsed) {
  for (const std::string gap : {"", "NA", "NaN", "#N/A", "null"}) {
    const Data data = csv("x,note,y\n1,\"two\nlines\",2\n\n3,," + gap + "\n");
    EXPECT_EQ(numbers(data.at("x")), (Numbers{1, 3}));
    EXPECT_REFUSED(data.at("y"), "column 'y' has a missing value");
    EXPECT_REFUSED(data.at("y"), "row 2 (line 5)");
  }
  EXPECT_REFUSED(csv("g,y\nA,NA\nB,2\n").at("y"), "row 1 (line 2)");
  EXPECT_REFUSED(csv("g,y\nA,<5\nB,2\n").at("y"), "'<5' in row 1");
}

TEST_F(CsvData, AmbiguousNumbersAreNotGuessed) {
  EXPECT_REFUSED(csv("x,y\n1,\"1,234\"\n2,7\n").at("y"), "may be 1234 or 1.234");
  EXPECT_REFUSED(csv("x;y\n1;1.234\n2;7\n").at("y"), "ambiguous");
  EXPECT_REFUSED(csv("x;y\n1;1,234\n2;7.5\n").at("y"), "ambiguous");
  EXPECT_REFUSED(csv("x,y\n\"1,2\",1.234\n2,7\n").at("y"), "ambiguous");
  EXPECT_EQ(numbers(csv("x,y\n1,1.234\n2,7\n").at("y")), (Numbers{1.234, 7}));
  EXPECT_EQ(numbers(csv("x;y\n1;1.234\n2;0.125\n").at("y")), (Numbers{1.234, 0.125}));
  EXPECT_EQ(numbers(csv("x;y\n1;1.234\n2;1.234,5\n").at("y")), (Numbers{1234, 1234.5}));
}

TEST_F(CsvData, BrokenFilesNameTheirFault) {
  EXPECT_REFUSED(csv(""), "no table");
  EXPECT_REFUSED(csv("x,y\n"), "no rows");
  EXPECT_REFUSED(csv("1.5,2.5,3\n4,5,6\n"), "no header");
  EXPECT_REFUSED(csv("x,y\n1,2\n3,4,5\n6,7\n"), "line 3");
  EXPECT_REFUSED(csv("x;y\n1;2;note\n2;4\n3;5\n"), "line 2");
  EXPECT_REFUSED(csv("x\ty\na\t1\t2\nb\t3\t4\n"), "has 3 cells");
  EXPECT_REFUSED(csv("body mass x y\n1 2 3\n4 5 6\n"), "has 3 cells");
  EXPECT_REFUSED(csv("y,note\n1,\"a\n2,b\n3,\"c\"\n"), "line 2");
  EXPECT_REFUSED(csv("g,y\nA,1\nB,2\nTotal,3\n"), "total");
  EXPECT_REFUSED(csv("y,y\n1,2\n").at("y"), "more than one column");
  EXPECT_REFUSED(csv(std::string_view("\xFF\xFEy\0\n\0", 6)), "UTF-16");
  EXPECT_REFUSED(Data::read(folder / "absent.csv"), "absent.csv");
  EXPECT_REFUSED(Data::read(save("data.R", "y <- c(1, 2)")), "write_stan_json");
}

TEST_F(CsvData, RowsAboveTheHeaderAreRefused) {
  for (const std::string above : {
           "id,y\nA,10\n",
           "Spring\nID,Y\nA,10\nB,11\n\nAutumn\n",
           "id;y\nA;10,5\n",
           "id y\nA 10\n",
           "y\n10\n",
           "id,y\n#1,10\n",
           "name,score\nA,10\nB,11\nC,12\n\n",
           "10,11\n12,13\n",
           "A,10,1\nB,11,1\n",
           "A,10,1\nB,11,1\nC,12,1\n\n",
           "P,10,1\n",
           "id,y\nA,NA\n",
           "A,10,1\n",
           "A,10,1\nB,11,1\n\n",
           "Spring\nA,10,NA\n\n",
           "A,10\n",
           "A,10\nB,11\n",
       }) {
    EXPECT_REFUSED(csv(above + "id,y,site\nP,20,1\nQ,21,1\nR,22,2\nS,23,2\n"), "above the header")
        << above;
  }
  EXPECT_REFUSED(csv("A,10\n\nid,y\nP,20\nQ,21\n"), "line 1 of");
  EXPECT_REFUSED(csv("A,1981\nid,born\nP,1990\nQ,2001\n"), "line 1 of");
  EXPECT_REFUSED(csv("1\ny\n2\n3\n"), "line 1 of");
  EXPECT_REFUSED(csv("# y\n1\n# x y\n1 2\n3 4\n"), "above the header on line 3");
}

TEST_F(CsvData, TitlesAndNotesAreNotRows) {
  for (const std::string above : {
           "Survey, 2020\n",
           "1981\n",
           "Sample size:,2\n",
           "Values of y\nmeasured in 2020\n",
           "# id,y\n# A,10\n",
       }) {
    EXPECT_EQ(numbers(csv(above + "id,y\nP,20\nQ,21\n").at("y")), (Numbers{20, 21})) << above;
  }
  for (const std::string above : {"Y\nYear,1981\n", "Source,Registry\nYear,1981\nWave,3\n\n"}) {
    const Data data = csv(above + "id,x,y\nP,1,20\nQ,2,21\nR,3,22\n");
    EXPECT_EQ(numbers(data.at("y")), (Numbers{20, 21, 22})) << above;
  }
}

TEST_F(CsvData, AFirstRowWithoutNumbersIsNotTheHeader) {
  for (const char* text : {
           "clinic,y\nNorth,\nNorth,3\nSouth,4\n",
           "clinic,y\nNorth\nSouth,4\n",
           "clinic;y\nNorth;\nEast;\nSouth;4\n",
           "y,clinic\n,North\n4,South\n",
           "clinic,y\nNorth,pending\nNorth,3\nSouth,4\n",
           "Visits\n\nclinic,sex,y\nNorth,F,\nSouth,M,4\n",
           "clinic,2020,y\nNorth,NA,NA\nSouth,1,4\n",
       }) {
    SCOPED_TRACE(text);
    const DataSets sets(csv(text), "clinic");
    EXPECT_REFUSED(sets.at("y", 0), "row 1");
    EXPECT_EQ(numbers(sets.at("y", sets.size() - 1)), Numbers{4});
  }
}

TEST_F(CsvData, NeitherHashesNorQuotesHideRows) {
  EXPECT_REFUSED(csv("id,y\n#1,5\n#2,\n#3,6\n").at("y"), "missing value in row 2");
  EXPECT_REFUSED(csv("y,note\n5,a\n#N/A,\n").at("y"), "row 2");
  EXPECT_EQ(numbers(csv("id,y,note\nA,5,x\n#B,6\n#checked\n").at("y")), (Numbers{5, 6}));
  EXPECT_EQ(numbers(csv("id,y,note\nA,5,x\n#B C,6\n").at("y")), (Numbers{5, 6}));
  EXPECT_REFUSED(csv("y,note\n1,same\n2,\"\n3,\"\n4,other\n"), "joins lines 3 to 4");
}

TEST_F(CsvData, Limits) {
  const auto huge = save("huge.csv", "");
  std::filesystem::resize_file(huge, detail::io::max_data_bytes + 1);
  EXPECT_REFUSED(Data::read(huge), "limit");
  EXPECT_REFUSED(csv(std::string(detail::io::max_names, ',') + "y\n"), "limit");
  std::string sparse = "x,y" + std::string(10'000, ',') + "\n";
  for (int row = 0; row < 10'000; ++row) sparse += "1,2\n";
  EXPECT_REFUSED(csv(sparse), "one cell per column");
}

TEST_F(CsvData, NamesMatchExactlyBeforeLoosely) {
  const Data data = csv("n,N,Body  Mass,ab,AB\n1,2,3,4,5\n");
  EXPECT_EQ(numbers(data.at("n")), Numbers{1});
  EXPECT_EQ(numbers(data.at("N")), Numbers{2});
  EXPECT_EQ(numbers(data.at("body mass")), Numbers{3});
  EXPECT_FALSE(data.contains("Ab"));
  EXPECT_REFUSED(data.at("Ab"), "several names");
  EXPECT_REFUSED(data.at("z"), "they have 'n', 'N', 'Body  Mass'");
  EXPECT_REFUSED(Data().at("z"), "--set z=");
}

}  // namespace manychain::test
