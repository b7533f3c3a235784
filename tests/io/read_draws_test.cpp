#include <cmath>

#include "io/files.hpp"

namespace manychain::test {

using ReadDraws = Files;

TEST_F(ReadDraws, TidyFormsAgree) {
  for (const char* text : {
           "chain,draw,x\n0,0,1\n0,1,2\n1,0,3\n1,1,4\n",
           "chain,draw,x\n10,20,4\n2,20,2\n10,10,3\n2,10,1\n",
           "Chain;Draw;x;model\nrun10;1;3,0;a\nrun9;1;1,0;a\nrun10;2;4,0;a\nrun9;2;2,0;a\n",
           ",x,.chain,.iteration,.draw\n1,1,1,1,1\n2,2,1,2,2\n3,3,2,1,3\n4,4,2,2,4\n",
           "chain__,iter__,draw__,energy__,x\n1,1,1,9,1\n1,2,2,9,2\n2,1,3,9,3\n2,2,4,9,4\n",
           "chain,x\n1,1\n2,3\n1,2\n2,4\n",
           "step,walker,x\n0,0,1\n0,1,3\n1,0,2\n1,1,4\n",
           "Walker;Step;x\nb;1;4\na;1;2\nb;0;3\na;0;1\n",
           "# iteration walker x\n0.0 0.0 1\n0.0 1.0 3\n1.0 0.0 2\n1.0 1.0 4\n",
       }) {
    SCOPED_TRACE(text);
    const Draws read = draws(text);
    EXPECT_EQ(read.names, Names{"x"});
    EXPECT_EQ((Shape{read.chains, read.draws}), (Shape{2, 2}));
    EXPECT_EQ(read.values, (Numbers{1, 2, 3, 4}));
  }
}

TEST_F(ReadDraws, StepAndWalkerMayBeVariables) {
  EXPECT_EQ(draws("step,walker\n0.5,0.5\n0.25,2\n").names, (Names{"step", "walker"}));
  EXPECT_EQ(draws("chain,draw,step,walker\n1,1,5,1\n1,2,5,2\n").names, (Names{"step", "walker"}));
  EXPECT_REFUSED(draws("step,particle,x\n0,0,1\n0,1,3\n1,0,2\n1,1,4\n"), "draw 0 occurs twice");
}

TEST_F(ReadDraws, NonFiniteValuesAreKept) {
  const Draws read = draws("chain,draw,x\n1,1,NA\n1,2,nan\n1,3,\n1,4,-Inf\n1,5,+inf\n");
  ASSERT_EQ(read.values.size(), 5);
  EXPECT_TRUE(std::isnan(read.values[0]) && std::isnan(read.values[1]) &&
              std::isnan(read.values[2]));
  EXPECT_EQ((Numbers{read.values[3], read.values[4]}), (Numbers{-HUGE_VAL, HUGE_VAL}));
}

TEST_F(ReadDraws, CmdStanFilesAreOneChainEachWithoutWarmUp) {
  const auto first = save("1.csv", R"(# stan_version_major = 2
# method = sample (Default)
#     num_warmup = 3
#     save_warmup = true
#     thin = 2
lp__,accept_stat__,stepsize__,mu,z.2.1
-9,1,0.5,9,9
-9,1,0.5,9,9
# Adaptation terminated
# Diagonal elements of inverse mass matrix:
# 1.5, 0.5
-1,1,0.5,1,5
-2,1,0.5,2,6
# 
#  Elapsed Time: 0.1 seconds (Warm-up)
)");
  const auto second = save("2.csv",
                           "# num_warmup = 3\n# save_warmup = 0 "
                           "(Default)\nlp__,stepsize__,z.2.1,mu\n-3,1,7,3\n-4,1,8,4\n");
  const Draws read = read_draws({first, second});
  EXPECT_EQ(read.names, (Names{"lp__", "mu", "z[2,1]"}));
  EXPECT_EQ(read.chains, 2);
  EXPECT_EQ(read.values, (Numbers{-1, -2, -3, -4, 1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_EQ(read.log_density, (Numbers{-1, -2, -3, -4}));
}

TEST_F(ReadDraws, ACmdStanFileIsRefusedWhereverItIsCut) {
  const std::string settings =
      "# stan_version_major = 2\n#   num_samples = 5 (Default)\n#   num_warmup = 3\n"
      "#   save_warmup = 1\n#   thin = 2\n";
  const std::string header = settings + "lp__,stepsize__,mu\n";
  const std::string whole =
      header + "-9,1,9\n-8,1,8\n# Adaptation terminated\n-1,1,0.25\n-2,1,0.5\n-3,1,0.75\n";
  EXPECT_EQ(draws(whole).draws, 3);
  EXPECT_EQ(draws(whole + "# \n#  Elapsed Time: 0.1 seconds").draws, 3);
  for (std::size_t size = settings.size() + 1; size < whole.size(); ++size)
    EXPECT_REFUSED(draws(whole.substr(0, size)), "cut short") << size;
  EXPECT_REFUSED(draws(whole.substr(0, whole.rfind("-3"))), "2 of the 3 draws");
}

TEST_F(ReadDraws, WeightsAreRefused) {
  for (const char* text : {
           "x,.log_weight,.chain,.iteration\n1,-0.5,1,1\n2,0.7,1,2\n",
           "x;Log Weight\n1;-0,5\n2;0,7\n",
           "weights,x\n0.5,1\n0.7,2\n",
           "chain,draw,x,weight\n1,1,1,0.5\n1,2,2,0.7\n",
           "chain,draw,x,weight\n0,0,1,0.5\n0,1,2,0.7\n",
           "\"chain\",\"draw\",\"x\",\"weight\"\n0,0,1,0.5\n0,1,2,0.7\n",
           "x,particle_weight\n1,0.3\n2,0.7\n",
           "x,normalized_weights\n1,0.3\n2,0.7\n",
           "chain,draw,x,weight\n0,0,1,3\n0,1,2,1\n",
           "chain,draw,x,logwt\n0,0,1,0.5\n0,1,2,0.7\n",
           "lp__,log_weight__,x\n0,0.5,1\n0,0.7,2\n",
       }) {
    EXPECT_REFUSED(draws(text), "seems to hold weights") << text;
  }
}

TEST_F(ReadDraws, EqualWeightsAndVariablesNamedWeightAreRead) {
  for (const char* text : {
           "x,.log_weight\n1,-0.7\n2,-0.7\n",
           "chain,draw,x,\"weight\"\n0,0,1,0.5\n0,1,2,0.7\n",
           "x,weight\n1,-0.5\n2,0.7\n",
           "x,birth_weight\n1,0.3\n2,0.7\n",
           "x,weight[0]\n1,0.3\n2,0.7\n",
           "lp__,weight\n1,0.3\n2,0.7\n",
       }) {
    EXPECT_EQ(draws(text).names.size(), 2) << text;
  }
}

TEST_F(ReadDraws, OurOwnVariablesAreNeverTakenForWeights) {
  SampleResult result;
  result.draws = {{"weight", "log_weight"}, 1, 2, 0, 1, {0.3, 0.7, -1, -2}, {}};
  write_draws(result, folder / "own.csv");
  EXPECT_EQ(read_draws({folder / "own.csv"}).names, result.draws.names);
}

TEST_F(ReadDraws, AChainGivenTwiceIsRefused) {
  const auto chain = [](int label, int first, int values = 50) {
    std::string rows;
    for (int draw = 0; draw < 50; ++draw)
      rows += std::to_string(label) + ",NaN," + std::to_string(first + draw % values) + "\n";
    return rows;
  };
  const std::string header = "chain,gap,x\n";
  EXPECT_REFUSED(draws(header + chain(1, 0) + chain(2, 1) + chain(3, 0)), "chain 3 of");
  EXPECT_REFUSED(draws(header + chain(1, 0, 2) + chain(2, 0, 2)), "same draws as chain 1 of");
  const auto first = save("a.csv", header + chain(1, 0) + chain(2, 1));
  EXPECT_REFUSED(read_draws({first, save("b.csv", header + chain(7, 1))}),
                 "b.csv' has the same draws as chain 2 of");

  std::string single_draws = "chain,x\n";
  for (int i = 0; i < 20; ++i) single_draws += std::to_string(i) + "," + std::to_string(i) + "\n";
  EXPECT_REFUSED(read_draws({save("a.csv", single_draws), save("b.csv", single_draws)}), "same");
  const auto tiny = save("tiny.csv", "x\n1\n2\n");
  EXPECT_REFUSED(read_draws({tiny, tiny}), "given twice");

  EXPECT_EQ(draws(header + chain(1, 0, 1) + chain(2, 0, 1)).chains, 2) << "frozen";
  EXPECT_EQ(draws("chain,x\n1,0\n1,1\n2,0\n2,1\n").chains, 2) << "short and discrete";
}

TEST_F(ReadDraws, FaultsAreNamed) {
  EXPECT_REFUSED(draws("chain,draw,x\n1,1,0\n1,2,0\n5,1,0\n"),
                 "chain '1' has 2 draws, and chain '5' has 1");
  EXPECT_REFUSED(draws("chain,draw,x\n1,1,0\n1,1,0\n"), "twice");
  EXPECT_REFUSED(draws("chain,draw,x\n1,1,0\n1,2,oops\n"), "'oops' in row 2");
  EXPECT_REFUSED(draws("chain,draw,x\n1,1,0\n,2,0\n"), "column 'chain'");
  EXPECT_REFUSED(draws("chain,draw,x,y\n1,1,0,0\n1,2,0"), "cut short");
  EXPECT_REFUSED(draws("chain,draw,x\n"), "no draws");
  EXPECT_REFUSED(draws("chain,draw\n1,1\n"), "no variable");
  EXPECT_REFUSED(draws("# method = variational\nlp__,x\n0,1\n"), "'variational'");
  EXPECT_REFUSED(read_draws({}), "no file");
  const auto two = save("two.csv", "x\n1\n2\n");
  EXPECT_REFUSED(read_draws({two, save("one.csv", "x\n1\n")}), "2 draws against 1");
  EXPECT_REFUSED(read_draws({two, save("more.csv", "x,y\n1,1\n2,2\n")}), "the variable 'y'");
}

}  // namespace manychain::test
