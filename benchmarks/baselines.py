"""The unsupervised tools, each as a function from texts to ranked phrases."""

import sys
from contextlib import redirect_stdout
from functools import cache

import spacy

TOP = 20  # the scorer drops repeats, so ask for more than it counts
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def yake(texts, lang="en"):
    from yake import KeywordExtractor

    extractor = KeywordExtractor(lan=lang, top=TOP)
    return [[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts]


@cache
def _keybert_model():
    from keybert import KeyBERT

    return KeyBERT(MINILM)


def keybert(texts, ngrams=(1, 2)):
    found = _keybert_model().extract_keywords(texts, keyphrase_ngram_range=ngrams, top_n=TOP)
    per_text = [found] if len(texts) == 1 else found
    return [[phrase for phrase, _ in phrases] for phrases in per_text]


def textrank(texts):
    with redirect_stdout(sys.stderr):  # it prints a path on import
        import pytextrank  # noqa: F401 (registers the component)

    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("textrank")
    return [
        [phrase.text for phrase in doc._.phrases[:TOP]] for doc in nlp.pipe(texts, batch_size=8)
    ]


def tfidf(texts, lang="en", longest=3):
    """N-grams without a stop word or punctuation, with document frequencies from `texts`."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    is_chinese = lang == "zh"
    config = {"nlp": {"tokenizer": {"segmenter": "jieba"}}} if is_chinese else {}
    nlp, space = spacy.blank(lang, config=config), "" if is_chinese else " "

    def ngrams(text):
        run = []
        for token in nlp.make_doc(text):
            is_word = not (token.is_stop or token.is_punct or token.is_space)
            run = [*run, token.lower_][-longest:] if is_word else []
            yield from (space.join(run[start:]) for start in range(len(run)))

    vectorizer = TfidfVectorizer(analyzer=ngrams)
    rows = vectorizer.fit_transform(texts)
    names = vectorizer.get_feature_names_out()
    return [list(names[row.indices[(-row.data).argsort(kind="stable")[:TOP]]]) for row in rows]
