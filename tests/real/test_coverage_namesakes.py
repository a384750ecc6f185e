"""Different functions that share a name, in programs that a real compiler builds now."""

HELPER = "static int helper(int x) {\n  return x + 1;\n}\n"


def write_two_utils(project, start):
    for name in "ab":
        project.write(f"{name}/util.c", f"{start}int {name}(int x) {{ return helper(x); }}\n")
    project.write("main.c", "int b(int);\nint main(void) { return b(-1); }\n")
    project.build(22, "build/app", "main.c", "a/util.c", "b/util.c")


def test_static_functions_that_the_linker_took_for_one_are_named(project):
    write_two_utils(project, HELPER)
    cov = "cov", "report", "build/app", "-instr-profile=build/app-0.profraw"
    for done in project.coverage("build"), project.profdata(*cov):
        assert "[ambiguous-counts]" in done.err
        assert "util.c:helper" in done.err


def test_a_static_function_of_a_header_is_one_function(project):
    project.write("helper.h", HELPER)
    write_two_utils(project, '#include "../helper.h"\n')
    assert "warning" not in project.coverage("build").err


def test_an_unused_function_is_not_replaced_by_that_of_another_file(project):
    project.write("a/main.c", HELPER + "int main(void) { return helper(-1); }\n")
    project.write("b/main.c", HELPER + "int main(void) { return 0; }\n")
    for name in "ab":
        project.build(22, f"build/{name}", f"{name}/main.c")
    files = project.files("build")
    assert files["a/main.c"]["missing"] == []
    assert files["b/main.c"]["missing"] == [[1, 3]]


def test_a_profile_that_shares_only_main_matches_no_binary(project):
    for name in "ab":
        project.write(f"{name}.c", HELPER + "int main(void) { return helper(-1); }\n")
        project.build(22, f"build/{name}", f"{name}.c")
    said = project.coverage("build", "--exclude", "b").err
    assert "build/b-0.profraw: the profile matches no binary" in said
    assert "a-0.profraw" not in said
