from glife.lab.programs.quoting import excerpt


def test_letters_of_any_language_stay_and_control_codes_are_escaped():
    assert excerpt("n\xe3o \u2018;\u2019 \x1b[2J\x9b\u202e") == "'n\xe3o \u2018;\u2019 \\x1b[2J\\x9b\\u202e'"
