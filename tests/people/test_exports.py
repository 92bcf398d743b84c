"""Judgements as experiments save them."""

import json

import pandas as pd
import pytest

import pyp_jax as pj


def answers(judgements):
    rows = zip(judgements.column("wug"), judgements.column("form"), judgements.values, strict=True)
    return judgements.task, [row for index, row in enumerate(rows) if index in judgements.wugs()]


RATED = "s1,blick,blicked,6\ns1,blick,bluck,2\n"
RATINGS = "rating", [("blick", "blicked", 6), ("blick", "bluck", 2)]
IMPORT_IDS = ",".join(['"{""ImportId"":""QID1""}"'] * 4) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "participant,wug,form,Rating (1-7)\n" + RATED,
        "subject,wug,form,response\n" + RATED,
        "wug,form,Rating (1=bad 7=good)\nblick,blicked,6 - natural\nblick,bluck,2 (odd)\n",
        "ResponseId,wug,form,rating\nResponse ID,Verb,Past,How natural?\n" + RATED,
        "id,wug,form,rating\nWho,Verb,Past,How natural?\n" + IMPORT_IDS + RATED,
        'trial_type,wug,form,response\nkey,,,f\nlikert,blick,blicked,"{""Q0"":6}"\n'
        'likert,blick,bluck,"{""Q0"":2}"\nlikert,frim,frimmed,null\n',
    ],
)
def test_ratings(write, text):
    assert answers(pj.read_judgements(write("trials.csv", text))) == RATINGS


TYPED = [
    {"trial_type": "instructions", "rt": 900, "stimulus": "<p>Welcome</p>", "response": None},
    {"trial_type": "survey", "rt": 71, "stimulus": "<b>blick</b>", "response": {"Q0": "blicked."}},
    {"trial_type": "survey", "rt": 85, "stimulus": "frim", "response": {"Q0": " fram"}},
    {"trial_type": "survey", "rt": 60, "response": {"age": "30", "language": "English"}},
]


def test_typed_answers_from_jspsych(write):
    flat = [row | {"response": json.dumps(row["response"])} for row in TYPED]
    paths = write("a.json", json.dumps(TYPED)), write("a.csv", pd.DataFrame(flat).to_csv())
    for path in paths:
        found = answers(pj.read_judgements(path))
        assert found == ("production", [("blick", "blicked", 1), ("frim", "fram", 1)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("participant,wug,form,goodness\n" + RATED, "'rating=goodness'.*--task production"),
        ("participant,wug,form\n" + RATED, "has numbers in '4'"),
        ("participant,wug,form\n1,blick,blicked,6\n", "has numbers in '4'"),
        ("wug,form,rating\nblick,blicked,,6\n", "nothing in the column 'rating'"),
        ("wug,form,rating,chosen\nblick,blicked,6,1\n", "both 'rating' and 'chosen'"),
        ("wug,form,response\nblick,blicked,1\nblick,bluck,0\n", "'chosen=response'"),
        ("wug,target,response\nblick,blicked,bluck\n", "'form=response'"),
        ("StartDate,Q_Lemma,Q_Form\n2020-01-01 10:00,blick,blicked\n", "are: StartDate, Q_Lemma"),
        ("ResponseId,Q1,Q2\nResponse ID,blick,frim\nR_1,blicked,fram\n", "reshape"),
        ("ann,blick,blicked\n", "participant,wug,form"),
        ('wug,response\nblick,"{""Q0"":""a"",""Q1"":""b""}"\n', "line 2: .* several answers"),
        ("wug,form\nblick,NA\n", "has no judgements"),
        ("wug,option1,option2,response\nbo,bok,bot,bop\n", "line 2: .* none of the options"),
        ("wug,option1,option2,response\nbo,bok,bot,1\n", "from 0 or from 1"),
    ],
)
def test_a_doubt_is_an_error(write, text, message):
    with pytest.raises(pj.InputError, match=message):
        pj.read_judgements(write("trials.csv", text))


def test_a_wug_in_two_unicode_forms_is_one(write):
    path = write("answers.csv", "wug,form,count\nMüre,Müren,9\nMu\u0308re,Mu\u0308res,1\n")
    nouns = pd.DataFrame({"base": ["Tür", "Blume", "Auto"], "form": ["Türen", "Blumen", "Autos"]})
    assert "of 1 wugs" in pj.read_judgements(path).summary()
    items = pj.evaluate([pj.Ending().fit(pj.read_lexicon(nouns))], path).items
    assert sorted(items["human"]) == [0.1, 0.9]


CHOICES = "choice", [("bo", "bok", 0), ("bo", "bot", 1), ("ki", "kit", 1), ("ki", "kik", 0)]


@pytest.mark.parametrize(
    "text",
    [
        "wug,option1,option2,chosen\nbo,bok,bot,bot\nki,kit,kik,Kit\nki,kit,kik,\n",
        "wug,Option A,Option B,response\nbo,bok,bot,B\nki,kit,kik,a\n",
        "wug,form_1,form_2,form_3,response\nbo,bok,bot,,2\nki,kit,kik,,1\n",
        "wug,left_option,right_option,choice\nbo,bok,bot,right\nki,kit,kik,left\n",
        "wug,option1,option2,response\nbo,bok,bot,1\nki,kit,kik,0\n",
        "wug,variant1,variant2,resp1,resp2\nbo,bok,bot,0,1\nki,kit,kik,1,0\n",
        "wug,option1,count1,option2,count2\nbo,bok,0,bot,1\nki,kit,1,kik,0\n",
        'stimulus,choices,response\nGo on,"[""OK""]",0\nbo,"[""bok"",""bot""]",1\n'
        'ki,"[""kit"",""kik""]",0\n',
    ],
)
def test_options_side_by_side(write, text):
    assert answers(pj.read_judgements(write("trials.csv", text))) == CHOICES


def test_options_can_be_named(write):
    path = write("trials.csv", "item,back,front,said\nbo,bok,bot,bot\nki,kit,kik,kit\n")
    columns = "option1=back,option2=front,response=said"
    with pytest.raises(pj.InputError, match=columns):
        pj.read_judgements(path, columns="form=said")
    assert answers(pj.read_judgements(path, columns=columns)) == CHOICES


def test_trials_side_by_side_equal_a_row_for_each_option(write):
    nouns = pd.DataFrame({"base": ["po", "lo", "mi"], "form": ["pok", "lok", "mit"]})
    models = [pj.Ending().fit(pj.read_lexicon(nouns))]
    trials = [("a", "bo", "bok"), ("a", "ki", "kit"), ("b", "bo", "bot"), ("b", "ki", "kit")]
    wide = pd.DataFrame(
        [(who, wug, wug + "k", wug + "t", form) for who, wug, form in trials],
        columns=["participant", "wug", "option1", "option2", "response"],
    )
    long = pd.DataFrame(
        [(who, wug, wug + end, form) for who, wug, form in trials for end in "kt"],
        columns=["participant", "wug", "form", "chosen"],
    )
    result = pj.evaluate(models, wide)
    pd.testing.assert_frame_equal(result.summary, pj.evaluate(models, long).summary)
    assert result.trials[wide.columns].to_numpy().tolist() == wide.to_numpy().tolist()
    assert result.trials["chose_target"].tolist() == [1, 0, 0, 0]
    assert answers(pj.read_judgements(result.trials)) == answers(pj.read_judgements(wide))


def test_a_trial_with_an_unknown_count_is_set_aside_whole(write):
    text = "wug,option1,option2,count1,count2\nbo,bok,bot,0,1\nmu,muk,mut,,4\nki,kit,kik,1,0\n"
    judgements = pj.read_judgements(write("counts.csv", text))
    assert answers(judgements) == CHOICES
    assert "(line 3)" in judgements.notes[-1]


def test_forms_that_differ_only_in_stress_are_two_items():
    words = pd.DataFrame({"base": ["ˈbesip", "ˈtolun"], "form": ["ˈbesipa", "ˈtoluna"]})
    ratings = pd.DataFrame({"wug": "ˈmipal", "form": ["ˈmipala", "miˈpala"], "rating": [7, 1]})
    for keep_stress in (None, False):
        model = pj.Ending().fit(pj.read_lexicon(words, keep_stress=keep_stress))
        assert sorted(pj.evaluate([model], ratings).items["human"]) == [1, 7]
