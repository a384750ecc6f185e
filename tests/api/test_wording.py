import io

import pytest

import profdata
from profdata._api.wording import in_python_terms
from support.instr import record


@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        ("--failure-mode=all goes on", 'failure_mode="all" goes on'),
        ("name that release with --llvm", "name that release with llvm=..."),
        ("(--llvm 18 chooses it)", "(llvm=18 chooses it)"),
        ("--select KEY=VALUE merges only those", "select={...} merges only those"),
        ("'profdata merge --llvm 14' writes it", "'profdata merge --llvm 14' writes it"),
        ("build with -fprofile-generate, in a-text file", None),
    ],
)
def test_flags_become_arguments(hint, expected):
    assert in_python_terms(profdata.Diagnostic("c", "m", hint=hint)).hint == (expected or hint)


def test_errors_and_warnings_name_arguments():
    profile = profdata.InstrProfile([profdata.InstrFunction("f", 1, [1], bitmap=[1])])
    with pytest.raises(profdata.ProfileError) as loss:
        profdata.write(profile, io.BytesIO(), llvm=14)
    assert loss.value.diagnostic.hint.startswith("allow_loss=True")
    with pytest.raises(profdata.ProfileError) as failure:
        profdata.merge([record("f", 1, [1]).encode(), b"\x01\x02\x03" * 9], on_warning=id)
    assert failure.value.diagnostic.hint.startswith('failure_mode="all"')
    assert "<input 1>" in failure.value.__notes__[0]
