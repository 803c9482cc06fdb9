#include "base/text.hpp"
#include "support.hpp"
#include "toolkit/audit.hpp"

namespace cts {
namespace {

const std::string made_up_header = R"(#define CUDART_VERSION 12030
/**
 * \brief Lends a widget
 *
 * The widget \p w stays valid until ::cudaReturnWidget is called on it by any thread of the
 * borrowing process. It is never blue.
 *
 * \param w - The widget
 * \return
 * ::cudaSuccess
 * \sa ::cudaReturnWidget
 */
extern cudaError_t CUDARTAPI cudaLendWidget(int w);
)";

const std::string long_sentence =
    "The widget w stays valid until cudaReturnWidget is called on it by any thread of the borrowing process.";

TEST(Sentences, AreCutFromTheCommentAboveTheFunction) {
  EXPECT_EQ(sentences_about(made_up_header, "cudaLendWidget"),
            (std::vector<std::string>{"Lends a widget", long_sentence, "It is never blue.", "w The widget"}));
  EXPECT_FALSE(sentences_about(made_up_header, "cudaLend"));
  EXPECT_EQ(fingerprint("It is  never BLUE"), fingerprint("It is never blue."));
  EXPECT_NE(fingerprint("It is ever blue."), fingerprint("It is never blue."));
}

class Audits : public WithScratch {
 protected:
  Audit audited(const std::string& header, const std::vector<CaseInfo>& cases = {{.id = "a.b", .claims = {"valid"}}}) {
    put("include/cuda_runtime_api.h", header);
    put("include/cuda.h", "");
    const auto cite = [](const std::string& sentence) { return Citation{"cudaLendWidget", fingerprint(sentence)}; };
    const Claims claims{{{"valid", {.id = "valid", .citations = {cite(long_sentence)}}}},
                        {{"reason", {cite("Lends a widget"), cite("It is never blue."), cite("w The widget")}}}};
    return audit(claims, cases, Toolkit{at("")});
  }
};

TEST_F(Audits, FindEachKindOfGap) {
  EXPECT_TRUE(audited(made_up_header).gaps.empty());
  EXPECT_TRUE(has(joined(audited(made_up_header, {}).gaps), "no case checks the claim valid"));
  EXPECT_TRUE(
      has(joined(audited(made_up_header, {{.id = "a.b", .claims = {"valid", "typo"}}}).gaps), "a.b cites typo"));
  const Audit added = audited(replaced(made_up_header, "blue.", "blue. Lending twice explodes."));
  EXPECT_EQ(added.sentences.back().wording, Wording::added);
  EXPECT_TRUE(has(joined(added.gaps), "nobody has classified"));
}

TEST_F(Audits, TellARewordingFromARemoval) {
  EXPECT_EQ(audited(replaced(made_up_header, "any thread", "some thread")).sentences.front().wording,
            Wording::reworded);
  EXPECT_EQ(audited(replaced(made_up_header, " It is never blue.", "")).sentences.at(2).wording, Wording::dropped);
}

}  // namespace
}  // namespace cts
