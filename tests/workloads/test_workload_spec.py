import msgspec
import pytest

from apitest.core.errors import UsageError
from apitest.workloads import specfile


@pytest.fixture
def load(tmp_path):
    (tmp_path / "train.py").write_text("import paddle.nn as nn\n")

    def loaded(text, name="spec.yaml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return specfile.load(tmp_path / name)

    return loaded


def test_a_spec_means_the_same_however_it_is_saved(load):
    clean = load("script: train.py\nmemory: 1536MiB\ntimeout: 1800\nparameters: {rate: 0.001}\n")
    assert clean[0].framework == "paddle"
    assert clean == load(
        "\ufeffscript: train.py\r\nmemory: 1.5 gib\r\ntimeout: 30m\r\nparameters:\r\n  rate: 1e-3\r\nshards:"
    )
    as_json = '{\n\t"script": "train.py", "memory": "1536M", "timeout": 1800, "parameters": {"rate": 1e-3}}'
    assert clean == load(as_json, "spec.json")


def test_globs_and_folders_give_shards_in_the_order_of_their_numbers(load, tmp_path):
    (tmp_path / "data [1]").mkdir()
    paths = [tmp_path / "data [1]" / f"part-{number}.zst" for number in (2, 10)]
    for path in paths:
        path.touch()
    for shards in ("data*/*.zst", "data [1]"):
        assert [shard.source for shard in load(f"script: train.py\nshards: {shards}")[0].shards] == list(
            map(str, paths)
        )


def test_signatures_are_kept_out_of_the_spec_so_that_new_ones_change_nothing(load):
    text = "script: train.py\nmodel: https://me:{0}@127.0.0.1/m\nshards: ['https://127.0.0.1/s?sig={0}']"
    (old, _), (new, links) = load(text.format("SECRET1")), load(text.format("SECRET2"))
    assert old == new
    assert b"SECRET" not in msgspec.json.encode(new)
    assert links == {"model": "https://me:SECRET2@127.0.0.1/m", "shard 0": "https://127.0.0.1/s?sig=SECRET2"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("batchsize: 2", "did you mean batch_size"),
        ("sandbox: false", "no setting 'sandbox'"),
        ("steps: 1\nsteps: 2", "spec.yaml:3: steps is given twice"),
        ("rounds: 0", "rounds"),
        ("rounds: 1000000000", "rounds"),
        ("memory: 4", "a size with its unit"),
        ("timeout: .nan", "float"),
        ("task: train", "task"),
        ("shards: absent/*.zst", "no shard is found"),
        ("shards: [3]", "a path or a URL"),
        ("shards: htp://127.0.0.1/a?SECRET", "no known kind of URL"),
        ("shards: [http://127.0.0.1/a?SECRET", "spec.yaml:"),
        ("model: absent.safetensors", "cannot read .*absent.safetensors"),
        ("model: {architecture: 'timm:hf-hub:some/one'}", "architecture"),
        ("files: [../other.py]", "below the script's folder"),
        ("parameters: !!python/object/apply:os.getcwd []", "constructor"),
        ("parameters: &a {a: *a}", "limit"),
        (
            "parameters:\n  a0: &a0 [1]\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "limit",
        ),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_spec_is_refused_in_one_line_that_holds_no_secret(load, text, message):
    with pytest.raises(UsageError, match=message) as caught:
        load(f"script: train.py\n{text}")
    assert "\n" not in str(caught.value)
    assert "SECRET" not in str(caught.value)


def test_a_spec_that_is_not_utf8_says_so(load):
    with pytest.raises(UsageError, match="not UTF-8"):
        load("script: train.py".encode("utf-16"))


@pytest.mark.parametrize("code", ["x = (", "return 1", "x = 1\0"])
def test_a_script_that_does_not_compile_is_refused(load, tmp_path, code):
    (tmp_path / "train.py").write_text(code)
    with pytest.raises(UsageError, match="does not compile"):
        load("script: train.py")
