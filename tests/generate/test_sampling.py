from apitest import catalog
from apitest.cases.printing import print_call
from apitest.generate.sampling import sample


def test_a_sample_goes_on_to_the_classes_and_words_that_choose_other_code():
    for api, rare in (
        ("distribution.kl_divergence", "MultivariateNormal("),
        ("nn.TransformerDecoderLayer", '"softsign"'),
    ):
        assert any(rare in print_call(call) for call in sample(catalog.lookup(f"paddle.{api}"), 2))
    assert len(list(sample(catalog.lookup("paddle.abs"), 2))) == 2
