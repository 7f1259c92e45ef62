"""English words that cannot carry a topic, by the part that they play."""

from convene.phrases.topics import phrase_key

_FUNCTION_WORDS = """
a about above across after again against all almost along alone already also although always am among amongst an and
another any anything are aren't around as at away be because become been before behind being below besides best better
between beyond both but by can can't cannot could despite did didn't do does doesn't doing don't done down due during
each eg e.g either else enough especially et etc even ever every everything few fewer for from further furthermore had
has have having he hence her here his how however i ie i.e if in inside instead into is isn't it it's its itself just
least less let let's like many may me might more moreover most much must my near neither never no nor not nothing now
of off often on once one ones only onto or other others our ours out over own per rather same several shall she should
since so some something sometimes still such than that the their them themselves then there thereby therefore these
they this those though three through throughout thus to together too toward towards two under unlike until up upon us
versus very via vs was we well were what what's when where whereas whether which while who whom whose why will with
within without would yes yet you your four five six ten first third al à au aux avec ce ces d'un d'une dans de des du
en entre est la le les nous ou par pour que qui sont sur un une vers das dem den der die ein eine für im mit und von
zu zum zur con del el las los para por una y da di em
"""

# Verbs that say what authors do to a topic. Every form of each is a stop word.
_VERBS = """
accelerate achieve adapt add address advance affect aim allow analyse analyze apply argue assess augment automate
avoid become bring capture characterize characterise collect combine compare conduct consider consist construct
contain contribute create deal define demonstrate derive describe detect determine develop discover discuss employ
enable enhance enrich establish estimate evaluate examine exceed exist expand explain exploit explore extend extract
facilitate find generate get give go help identify illustrate implement improve include incorporate increase indicate
induce infer inject integrate introduce investigate involve leverage make meet mitigate need observe obtain offer
optimize outperform overcome perform predict produce propose prove provide quantify recognize reduce rely remain
represent require resolve rethink reveal revisit see seek select show solve suggest tackle take uncover utilize
utilise validate visualize visualise annotate connect know manage mean understand
"""

_VAGUE_WORDS = """
able accurate additional advanced alternative appropriate available based basic built called certain challenging
common comparative competitive comprehensive considerable current different difficult driven easy effective efficient
empirical enhanced entire essential experimental extensive fast faster feasible flexible found given good great
important initial interesting key known large-scale larger latest main major made multiple necessary new next novel
numerous ongoing overall particular popular possible powerful practical preliminary present presented presents
presenting previous promising quick recent related relevant results robust scalable shown significant similar simple
specific state-of-the-art strong substantial successful suitable superior supporting supports systematic taken
traditional typical unified useful various wide paper papers article study studies survey overview proceedings
workshop conference tutorial introduction preface report reports submission submissions case findings insights lessons
note notes perspective perspectives using used uses designing measuring studying bridging learn learns far partir
"""

# Nouns that add nothing at the end of a topic: "dependency parsing approach".
_FILLERS = """
approach method methodology technique framework task issue challenge strategy solution scheme tool toolkit experiment
result performance baseline benchmark dataset setting scenario paradigm application research work project effort
aspect kind type way example purpose goal impact improvement investigation comparison description demonstration demo
prototype pipeline procedure researcher literature capability ability track session shared look number amount variety
consideration
"""

# The same, but only after two words or more: "machine translation system", and not "recommender system".
_LONG_FILLERS = "system algorithm problem platform community"

# Phrases that are common in titles and still say nothing of a paper's subject.
_VAGUE_PHRASES = """
training data, test set, test data, data set, natural language, large scale, real world, real time, gold standard,
open source, ground truth, book review, design space, domain expert, large corpus, labeled data, annotated data,
language pair, source language, target language, automatic generation, automatic detection, automatic extraction,
automatic identification, sentence level, word level, high quality, future direction, interactive poster, special
section
"""

_NAMES = """
African Alzheimer's American Arabic Asian Basque Bayesian Bengali Boolean Bulgarian Chinese COVID Croatian Czech
Danish Dutch English European Finnish Fourier French Gaussian German Greek Hebrew Hindi Hungarian Icelandic Indian
Indonesian Italian Japanese Korean Latin Mandarin Markov Norwegian Parkinson's Persian Polish Portuguese Romanian
Russian Sanskrit Spanish Swedish Tamil Thai Turkish Twitter Urdu Vietnamese Wikipedia
"""

# Words that can be part of a topic ("language model") and are never one by themselves.
_GENERIC_WORDS = """
alternative area base basis code decision dimension discussion downstream effect effectiveness evolution field general
hard hybrid interest map mapping means notion participation past position reflection respect role status subtask
summary talk treatment university use utility validation whole yield account accuracy acquisition action activity
adaptation amount analysis annotated annotation answer architecture art assessment attribute author automatic
automatically automated behavior benefit book building category change choice class classification collection
combination complex complexity component computation computational computer concept condition constraint construction
content context contribution control corpus cost creation data database definition design detail detection development
difference direction discovery display distribution document domain dynamic efficiency element environment error
estimation evaluation event evidence experience exploration expression extension extraction factor feature focus form
format function future gain gap generation group guide guideline high high-quality human identification implementation
implication importance influence information input instance integration interaction interactive interface
interpretation item knowledge label language large learned learning level limit limitation limited linguistic list
look low manual meaning measure measurement mechanism metric model modeling module multi natural nature need network
number object online open operation opportunity order output parameter part participant pattern people point potential
power practice prediction principle prior process processing production program progress property proposal quality
question range rate real real-world recognition relation relationship representation requirement resource response
review rule sample scale score second selection sentence sequence service set single size small source space stage
standard state step structure support system target team technology term test testing text theory thing time topic
trained training trend understanding unit usage user value variety version view visual word world year
"""

# They share a stem with a stop word, and still say what a work does.
_KINDS_OF_WORK = """
adaptation annotation assessment augmentation automation collection construction design detection estimation evaluation
exploration extraction generation identification implementation inference learning measurement optimization prediction
relation representation selection understanding validation visualization
"""


def _forms(verb: str) -> list[str]:
    stem = verb.removesuffix("e")
    if verb.endswith("y") and verb[-2] not in "aeo":
        return [verb, f"{verb}ing", f"{verb[:-1]}ies", f"{verb[:-1]}ied"]
    return [verb, f"{verb}s", f"{stem}es", f"{stem}ed", f"{stem}ing", f"{verb}{verb[-1]}ing"]


_VERB_FORMS = {form for verb in _VERBS.split() for form in _forms(verb)}
_TERMS_OF_ART = {"augmented", "automated", "extended", "induced", "integrated", "understanding", "applied"}

STOP_WORDS = {*_FUNCTION_WORDS.split(), *_VAGUE_WORDS.split(), *_VERB_FORMS} - _TERMS_OF_ART
FILLERS = set(map(phrase_key, _FILLERS.split()))
LONG_FILLERS = set(map(phrase_key, _LONG_FILLERS.split()))
GENERIC = FILLERS | LONG_FILLERS | set(map(phrase_key, _GENERIC_WORDS.split()))
KINDS_OF_WORK = _KINDS_OF_WORK.split()
VAGUE_PHRASES = set(map(phrase_key, _VAGUE_PHRASES.split(",")))
PROPER_NAMES = {name.lower(): name for name in _NAMES.split()}
