"""What is chosen for each kind of file, by a small map that is written here."""

import io
import sys
from itertools import islice

import pytest

from apitest.cases.selecting import Selection
from apitest.changes import explaining
from apitest.changes.api_map import ApiMap
from apitest.changes.checkout import changed_files
from apitest.changes.choosing import Chooser
from apitest.core.errors import UsageError
from apitest.generate.fuzz import Fuzzer
from tests.support.checkouts import KERNELS, commit, function, git, plain, source, write
from tests.support.stored import line

OPERATORS = {
    "abs": "abs",
    "cumsum": "cumsum",
    "det": "det",
    "cummax": "cummax",
    "sparse.abs": "sparse_abs",
    "sum": "sum",
}
APIS = [f"paddle.{name}" for name in (*OPERATORS, "dies")]
MAP = ApiMap(APIS, {name: [at] for at, name in enumerate(OPERATORS.values())}, {"tensor/math.py": [0, 1]}, [6], [])
CUM, ABS, YAML = f"{KERNELS}cpu/cum_kernel.cc", f"{KERNELS}cpu/abs_kernel.cc", "paddle/phi/ops/yaml/"
TREE = {
    CUM: source("cum_kernel", function("CumsumKernel", "Scan();"), plain("cumsum", "CumsumKernel")),
    f"{KERNELS}cum_kernel.h": '#include "funcs/scan.h"\ntemplate <typename T> void CumsumKernel(T x);\n',
    f"{KERNELS}funcs/scan.h": "void Scan();\n",
    f"{KERNELS}funcs/scan_cpu.cc": '#include "scan.h"\nvoid Scan() {}\n',
    f"{KERNELS}impl/cummax_impl.h": source("cum_kernel", function("CummaxGradKernel", "CumsumKernel<T>(x);")),
    f"{KERNELS}cpu/cummax_grad_kernel.cc": source("impl/cummax_impl", "", plain("cummax_grad", "CummaxGradKernel")),
    ABS: source("cum_kernel", function("AbsKernel"), plain("abs", "AbsKernel")),
    f"{KERNELS}cpu/determinant_grad_kernel.cc": plain("determinant_grad", "DeterminantGradKernel"),
    f"{KERNELS}legacy/sum.cc": plain("sum_raw", "SumRawKernel"),
    f"{KERNELS}sparse/cpu/unary_grad_kernel.cc": plain("abs_coo_grad", "AbsCooGradKernel"),
    "paddle/phi/infermeta/unary.cc": "void CumInferMeta() {}\n",
    "paddle/phi/infermeta/backward.cc": "void DetGradInferMeta() {}\n",
    f"{YAML}ops.yaml": "- op : cumsum\n  infer_meta :\n    func : CumInferMeta\n  kernel :\n    func : cumsum\n",
    f"{YAML}backward.yaml": "- backward_op : det_grad\n  forward : det (Tensor x) -> Tensor(out)\n  infer_meta :\n"
    "    func : DetGradInferMeta\n  kernel :\n    func : other {dense -> dense},\n           determinant_grad\n",
    f"{YAML}sparse_ops.yaml": "- op : abs\n  kernel :\n    func : abs_coo{sparse_coo -> sparse_coo}\n",
    "python/paddle/tensor/math.py": "",
    "docs/a b.md": "",
    "docs/说明.md": "",
    ".gitignore": "paddle/phi/api/lib/api.cc\n",
    "paddle/phi/api/lib/api.cc": source("cum_kernel", "void cumsum() { CumsumKernel<float>(1); }"),
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    commit(tmp_path, TREE)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def choose(*paths, learn=lambda: MAP):
    checkout, found = changed_files(paths)
    return Chooser(checkout, learn, "cpu", 1).choose(found)


def names(choice):
    assert not choice.is_everything, list(explaining.sentences(choice))
    return " ".join(sorted(api.removeprefix("paddle.") for api in choice.apis - {"paddle.dies"}))


def test_each_kind_of_file_chooses_the_apis_that_reach_it_and_no_others(root):
    expected = {
        ABS: "abs",
        CUM: "cummax cumsum",
        f"{KERNELS}funcs/scan_cpu.cc": "cummax cumsum",
        f"{KERNELS}funcs/scan.h": "abs cummax cumsum",
        f"{KERNELS}impl/cummax_impl.h": "cummax",
        f"{KERNELS}cpu/determinant_grad_kernel.cc": "det",
        f"{KERNELS}legacy": "sum",
        f"{KERNELS}sparse/cpu/unary_grad_kernel.cc": "sparse.abs",
        "paddle/phi/infermeta/unary.cc": "cumsum",
        "paddle/phi/infermeta/backward.cc": "det",
        f"{YAML}ops.yaml": "cumsum",
        f"{YAML}backward.yaml": "det",
        f"{YAML}sparse_ops.yaml": "sparse.abs",
        "python/paddle/tensor/math.py": "abs cumsum",
    }
    assert {path: names(choose(path)) for path in expected} == expected


def test_it_says_what_it_chose_and_why_and_what_stays_untested(root):
    gpu = f"{KERNELS}gpu/sum.cu"
    write(root, {gpu: "".join(plain(name, "Any", "GPU") for name in ("sum", "sum_double_grad", "brand_new"))})
    assert list(explaining.sentences(choose(CUM, gpu, "docs/a b.md"))) == [
        f"{CUM}: registers cumsum; is called by the kernels cummax_grad; reached by 2 APIs",
        f"{gpu}: registers brand_new, sum, sum_double_grad; reached by 1 API",
        f"not tested in {gpu}: no API was seen to launch brand_new",
        f"not tested in {gpu}: its kernels are for GPU, and this run is on the cpu",
        f"not tested in {gpu}: only --order 2 runs sum_double_grad",
        "no part of a build: docs/a b.md",
        "also chosen, since it is not known what they reach: paddle.dies",
        "chose 4 of 7 APIs: paddle.cummax, paddle.cumsum, paddle.dies, paddle.sum",
    ]


def test_a_file_that_cannot_be_mapped_widens_the_choice_and_says_why(root):
    user = "paddle/phi/api/lib/data_transform.cc"
    unmappable = {
        "CMakeLists.txt": ("", "may be part of the build"),
        "paddle/phi/api/generator/api_gen.py": ("", "may be part of the build"),
        "paddle/fluid/eager/backward.cc": ("void Backward() {}", "code that any operator may run"),
        f"{KERNELS}cpu/new_kernel.cc": (plain("brand_new", "NewKernel"), "no API was seen"),
        f"{KERNELS}cpu/odd_kernel.cc": (plain("abs", "A") + "REGISTER_MORE(sum)", "uses REGISTER_MORE"),
        f"{KERNELS}funcs/jit/gen/act.cc": ("void Generate() {}", "registers no kernel"),
        f"{KERNELS}unused.h": ("", "no API was seen"),
        f"{YAML}legacy/ops_exclude.yaml": ("- abs\n", "no API was seen"),
        "python/paddle/tensor/__init__.py": ("", "when it is imported"),
        "python/paddle/new.py": ("", "no API was seen"),
        CUM: (TREE[CUM], f"{user} calls it"),
        f"{KERNELS}cum_kernel.h": (TREE[f"{KERNELS}cum_kernel.h"], f"{user} includes it"),
    }
    write(root, {path: text for path, (text, _) in unmappable.items()} | {user: TREE["paddle/phi/api/lib/api.cc"]})
    for path, (_, why) in unmappable.items():
        choice = choose(ABS, path)
        first = next(explaining.sentences(choice))
        assert not choice.left_out and first.startswith(path) and "every API is chosen" in first and why in first


def test_code_with_a_sign_is_chosen_where_that_signs_method_reaches_the_change(root):
    apis = ["paddle.Tensor.__radd__", "paddle.dist", "paddle.outer"]
    learned = ApiMap(apis, {"abs": [0], "__add__": [1], "__mul__": [2]}, {}, [], [])
    assert names(choose(ABS, learn=lambda: learned)) == "Tensor.__radd__ dist"


def test_a_kernel_that_very_many_apis_launch_chooses_them_all(root):
    learned = ApiMap([f"paddle.f{at}" for at in range(900)], {"abs": [*range(600)]}, {}, [], [])
    assert choose(ABS, learn=lambda: learned).is_everything


def test_shape_inference_without_the_definitions_widens_the_choice(root):
    git(root, "rm", "-rq", YAML)
    write(root, {"paddle/phi/infermeta/unary.cc": "void CumInferMeta() {}\n" + plain("abs", "A")})
    assert choose("paddle/phi/infermeta/unary.cc").is_everything


def test_what_was_deleted_still_chooses_its_apis(root):
    (root / ABS).unlink()
    assert names(choose(ABS)) == "abs"
    commit(root, {f"{KERNELS}legacy/sum.cc": plain("cumsum", "Other")})
    assert names(choose(f"{KERNELS}legacy/sum.cc")) == "cumsum sum"
    git(root, "rm", "-rq", f"{KERNELS}sparse")
    commit(root)
    assert names(choose(ABS)) == "abs" and choose(f"{KERNELS}sparse").is_everything


def test_a_change_to_no_part_of_a_build_needs_no_map(root):
    write(root, dict.fromkeys(paths := ["README_cn.md", "test/legacy_test/test_abs_op.py", ".github/a.yml"], ""))
    choice = choose(*paths, "docs", learn=pytest.fail)
    assert not choice.reasons and len(choice.inert) == 5


def test_a_list_gives_the_same_paths_however_it_is_written_and_wherever_it_is_read(root, monkeypatch):
    paths = sorted([ABS, "docs/a b.md", "docs/说明.md"])
    write(root, dict.fromkeys(paths, "changed"))
    by_git = git(root, "-c", "core.quotepath=true", "diff", "--name-only")
    typed = f"\ufeff./{ABS} \r\n\r\n\"docs/a b.md\"\r\n{root}/docs/说明.md\r\n'{ABS}'"
    (root / "build" / KERNELS).mkdir(parents=True)
    for folder in (root, root / "build", root / KERNELS):
        monkeypatch.chdir(folder)
        for text in (by_git, git(root, "diff", "--name-only", "-z"), typed):
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
            assert changed_files(["-"])[1] == paths
    assert changed_files(["cpu/abs_kernel.cc"])[1] == [ABS]
    monkeypatch.chdir("/")
    assert changed_files([str(root / ABS)])[1] == [ABS]


@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        (f"{ABS}\n{KERNELS}cpu/abs.cc".encode(), "cpu/abs.cc: it is neither in the checkout .* nor deleted from it"),
        (b"../outside.md", "neither in the checkout"),
        (b"x" * 5000, "neither in the checkout"),
        (f"M\t{ABS}".encode(), "git diff --name-only"),
        (b"\n", "lists no path"),
        (ABS.encode("utf-16"), "not UTF-8"),
        (b"a\n" * (9 << 20), "limit of 16"),
    ],
    ids=range(7),
)
def test_a_bad_list_is_refused_with_its_cause(root, monkeypatch, listed, cause):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(listed)))
    with pytest.raises(UsageError, match=cause):
        changed_files(["-"])


def test_a_line_is_left_out_only_if_all_its_steps_are_known_not_to_reach_the_change(root):
    program = 'x = paddle.cumsum(Tensor([2],"float32")); paddle.sum(x)'
    kept = [line("cumsum"), program, line("dies"), line("not_in_the_map")]
    selection = Selection(unreached=choose(CUM).left_out)
    assert [case.line for case in selection.cases([line("abs"), *kept, line("sum")], 0)] == kept
    assert str(selection) != str(Selection(unreached=choose(ABS).left_out))


def test_a_file_that_widens_a_hunt_leaves_the_other_files_their_share(root):
    write(root, {"CMakeLists.txt": ""})
    apis = [f"paddle.{name}" for name in ("abs", "sin", "cos", "tan", "exp", "log", "erf", "sinh", "cosh", "tanh")]
    fuzzer = Fuzzer(apis, {}, 0, shares=choose(ABS, "CMakeLists.txt").shares(apis))
    made = [call.api for _ in range(5) for call, _ in islice(fuzzer.round(), 200)]
    assert set(made) == set(apis) and made.count("paddle.abs") > 0.4 * len(made)
