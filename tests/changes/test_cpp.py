import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apitest.changes import cpp_file, cpp_reach, macros
from apitest.changes.checkout import Checkout
from apitest.changes.cpp_tree import CppTree
from tests.support import checkouts


def parsed(text):
    code = macros.code_of(text.encode())
    return cpp_file.parse(code, macros.macros_in(code), lambda name: [])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    checkouts.make(folder := tmp_path_factory.mktemp("paddle"), headers=True)
    return folder


@pytest.fixture(scope="module")
def tree(root):
    return CppTree(Checkout(root))


def test_every_form_of_registration_gives_its_kernels_and_no_others(tree):
    assert len(checkouts.FILES) == 30
    for path, (kernels, _) in checkouts.FILES.items():
        reach = cpp_reach.follow(tree, path, [], lambda names: False)
        assert (reach.own, reach.doubt) == (kernels, None), path


def test_a_real_header_leads_to_the_kernels_that_include_it_through_other_headers(tree):
    reach = cpp_reach.follow(tree, f"{checkouts.KERNELS}funcs/pooling.h", [], lambda names: False)
    assert {"pool2d_grad", "pool2d_double_grad"} <= reach.including and "cumsum" not in reach.including
    assert cpp_reach.follow(tree, "paddle/phi/core/dense_tensor.h", [], lambda names: False).doubt


def test_a_call_whose_name_a_real_headers_macro_puts_together_is_followed(root):
    path = f"{checkouts.KERNELS}cpu/asinh.cc"
    checkout = Checkout(root)
    checkout.deleted[path] = checkouts.source("activation_kernel", checkouts.function("AsinhKernel")).encode()
    assert cpp_reach.follow(CppTree(checkout), path, [], lambda names: False).calling == {"asinh_coo", "asinh_csr"}


@pytest.mark.parametrize(
    "code",
    [
        "template <typename T, int N = (sizeof(T) < 4) ? 2 : 1>\n__global__ void Name(T* x) { Used(); }",
        "__global__ void __launch_bounds__(256) Name(int x = {}) { Used(); }",
        "template <typename T>\ntypename std::enable_if<(N > 1)>::type Name(T x) { Used(); }",
        "template <typename T>\nvoid Name<CPUContext, T>::operator()(T x) const { Used(); }",
        "Name::Name(int a) : a_{a}, b_(1) { Used(); }",
        "template <class T>\nstruct alignas(16) Name final : public Base<T> { void f() { Used(); } };",
        "namespace a::b {\nnamespace {\nstatic auto Name(int x) -> int { return Used(); }\n}\n}",
        "using Name = Used<float>;",
        "constexpr int Name[] = {Used(), 2};",
        "#define F(a) bool a(int x) { return Used(#a); }\nF(Name)",
        "#define CALL(a) a##ed()\nvoid Name() { CALL(Us); }",
        "#if A\nvoid Name(int a) {\n#else\nvoid Name(long a) {\n#endif\n  Used();\n}",
    ],
)
def test_a_definition_is_found_by_its_name_with_what_it_uses(code):
    parts = parsed(f"{code}\nvoid After() {{ Other(); }}").parts
    assert [part.words & {"Used", "Other"} for part in parts if part.name == "Name" and part.defines] == [{"Used"}]
    assert parts[-1].name == "After"


def test_a_macro_that_expands_for_ever_is_given_up():
    assert parsed("#define LOOP(a) LOOP(a)\nLOOP(x)").unread == {"LOOP"}


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*"(){};<>,\"'#=\n", "A(", "x", "//", "\n#if\n", "\n#else\n", "\n#define A(", "##"])))
def test_no_text_after_a_registration_hides_it_or_stops_the_parser(pieces):
    found = parsed(checkouts.plain("cumsum", "CumsumKernel") + "".join(pieces))
    assert [each.name for each in found.registrations] == ["cumsum"]
