"""What Doris says when code speaks for her."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.wording import named, priced
from doris_agent.memory.archive import Entry
from doris_agent.memory.conversation import Erasure
from doris_agent.memory.plan import (
    MOST_AVOIDED,
    MOST_NOTES,
    MOST_OF_ONE_PIECE,
    MOST_ON_A_LIST,
    MOST_PLANS,
)
from doris_agent.memory.revision import MOST_FACTS, Mishap
from doris_agent.policy.aftermath import PriceChange
from doris_agent.policy.selection import NOT_FOR_THE_LIST, PAST_A_LISTS_LIMIT
from doris_agent.text import joined

EMPTY = "Sua mensagem chegou vazia. Me conta o que você procura?"
TOO_LONG = "Essa mensagem ficou longa demais para mim. Pode resumir em até 8.000 caracteres?"
TOO_FAST = "Opa, chegaram muitas mensagens seguidas. Me dá um minutinho e manda de novo?"
CROWDED = "Estou atendendo muita gente agora. Pode mandar de novo em um minutinho?"
STILL_ANSWERING = (
    "Ainda estou respondendo sua mensagem anterior. Manda esta de novo assim que eu terminar?"
)
BROKEN_PICTURE = (
    "Não consegui abrir uma foto que você mandou. Pode reenviar em JPEG ou PNG, num tamanho menor?"
)
TRY_ON_FAILED = "Não consegui gerar o try-on agora. É só pedir que eu tento de novo."
TRY_ON_LATE = "O try-on demorou mais do que eu posso esperar. É só pedir que eu tento de novo."
OUT_OF_TIME = "Demorei demais e não consegui terminar. Pode pedir de novo?"
CARD_FAILED = "Tive um problema para exibir as imagens, então pode faltar alguma aqui."
AT_A_LOSS = (
    "Não consegui chegar a uma boa resposta para isso. "
    "Pode me dizer de outro jeito o que você procura?"
)
LOOKUP_FAILED = "A consulta falhou e não consegui conferir isso agora. Tenta de novo em instantes?"
NO_COLOUR = "A loja não informa a cor"
BUG = "Tive um problema inesperado. Pode tentar de novo?"
CARE = (
    "Sinto muito que esteja doendo assim, e que bom que você falou. Você importa muito mais do "
    "que qualquer roupa. Conversa agora com alguém de confiança ou com o CVV: é só ligar 188, "
    "de graça, a qualquer hora. Se houver perigo imediato, liga 192. Eu sigo aqui."
)

FACTS_NOT_SAVED = (
    "Minha memória está fora do ar, então não consegui guardar nem apagar nada desta mensagem."
)
TURN_NOT_SAVED = (
    "Não consegui salvar esta resposta, então posso não me lembrar dela na próxima mensagem."
)
PLAN_NOT_SAVED = "Não consegui salvar essa mudança no plano. Pode me dizer de novo em instantes?"
PLAN_GONE = "Esse plano acabou de ser apagado em outra conversa, então não guardei nada nele."
LIST_NOT_SAVED = "Não consegui salvar a mudança na lista. Pode pedir de novo em instantes?"
LIST_CHANGED = "Sua lista está atualizada."
LIST_REFUSALS = {
    NOT_FOR_THE_LIST: "Não consegui fazer uma das mudanças na lista. Qual peça é, e de qual lista?",
    PAST_A_LISTS_LIMIT: f"Isso não coube: guardo até {MOST_PLANS} planos, com {MOST_ON_A_LIST} "
    f"peças em cada lista e {MOST_OF_ONE_PIECE} unidades de cada uma. Quer tirar algo antes?",
}
NOT_FULLY_READ = (
    "Não consegui ler sua mensagem por inteiro agora. Se tinha um limite, um plano ou algo para eu "
    "guardar que não apareceu marcado acima, me diz de novo?"
)
MEMORY_MISHAPS: dict[Mishap, str] = {
    "unclear": "Não consegui anotar uma coisa. "
    "Se era para guardar ou esquecer, me diz com outras palavras?",
    "unknown": "Não achei isso nas minhas anotações. "
    "Se quiser que eu apague o assunto das nossas conversas, é só pedir.",
    "full": f"Não anotei: já guardo {MOST_FACTS} coisas sobre você, que é o meu limite. "
    "Me peça para esquecer alguma.",
    "too many plans": f"Não abri um plano novo: já guardo {MOST_PLANS}, que é o meu limite. "
    "Me peça para apagar algum que já passou.",
    "plan full": f"Não anotei tudo: um plano guarda até {MOST_NOTES} observações e "
    f"{MOST_AVOIDED} coisas a evitar. Me diz o que já não vale, que eu abro espaço.",
    "kept apart": "O que você me conta nesta conversa fica só aqui, então não guardei isso para "
    "as próximas. Se quiser que eu guarde, me fala em uma conversa nova.",
}
ASK_TO_ERASE: dict[Erasure, str] = {
    "everything": "Quer que eu apague tudo o que sei sobre você: gostos, medidas, anotações, "
    "planos, listas e conversas? Não dá para desfazer. Se for isso, responda sim; se não, é só me "
    "dizer o que procura.",
    "conversation": "Quer que eu apague esta conversa? Os planos e as listas que só apareceram "
    "nela vão junto, e não dá para desfazer. O que anotei sobre você continua. "
    "Se for isso, responda sim.",
}
YES_CAME_LATE = "Já faz um tempo que eu perguntei, então não apaguei nada."
ERASED: dict[Erasure, str] = {
    "everything": "Pronto, apaguei tudo o que eu sabia sobre você, com os planos e as listas. "
    "Seu armário e seus looks continuam no app.",
    "conversation": "Pronto, apaguei esta conversa, com os planos e as listas que só apareceram "
    "nela. Os outros continuam guardados, e o que anotei sobre você também.",
}
SENT_BEFORE_AN_ERASURE = (
    "Esta mensagem chegou enquanto eu apagava o que você pediu, então não a guardei. "
    "Se ainda quiser, manda de novo?"
)

_WIDER_ERASURES = (
    "Se preferir, posso apagar esta conversa (“apaga esta conversa”) "
    "ou tudo (“apaga tudo que você sabe sobre mim”)."
)
CANNOT_FORGET = (
    "No modo básico eu não consigo separar um assunto só, então nada foi apagado "
    f"nem anotado. {_WIDER_ERASURES}"
)
NOT_FORGOTTEN = (
    "Não consegui esquecer isso agora, então nada foi apagado nem anotado. "
    f"Pode mandar de novo em instantes? {_WIDER_ERASURES}"
)
FORGOTTEN = "Assunto esquecido"
NOTHING_TO_FORGET = "Nada a apagar: não achei esse assunto no que reli"
READ_ONLY_PART = (
    "Seu histórico é longo, e reli só a parte mais ligada ao assunto: "
    "para ter certeza de que nada ficou, me peça para apagar tudo."
)
STILL_IN_THE_FILES = (
    "Eu já não consigo ler nada disso, mas uma cópia ainda está nos arquivos do servidor: "
    "ela será eliminada assim que der."
)
NOT_SAVED_FOR_AN_ERASURE = (
    "Enquanto eu lia esta mensagem, apaguei o que você pediu em outra conversa, então não guardei "
    "nada dela. Me diz de novo o que era para anotar?"
)


READING = "Lendo sua mensagem…"
# What that first line ends as, in a turn that had nothing else to put there.
NO_LOOKUP = "Respondi sem consultar a loja"
UNFINISHED = "Não consegui terminar esta resposta"
HELPLINE = "Apoio a qualquer hora: CVV, 188"


class Step(NamedTuple):
    """The words of one feedback line, for each way that its work can stand. {} is its subject."""

    running: str
    slow: str
    done: str
    failed: str
    dropped: str  # The turn ended without it.


STEPS = {
    "queue": Step(
        "Terminando sua mensagem anterior…",
        "Ainda terminando a anterior…",
        "Mensagem anterior respondida",
        "Esta mensagem ficou sem resposta",
        "Parei de esperar pela mensagem anterior",
    ),
    "catalog": Step(
        "Buscando {}…",
        "A busca está demorando, sigo procurando {}…",
        "Busquei {}",
        "A busca falhou: {}",
        "Não esperei pela busca: {}",
    ),
    "wardrobe": Step(
        "Olhando seu armário…",
        "O armário está demorando…",
        "Armário conferido",
        "O armário não abriu",
        "Não esperei pelo armário",
    ),
    "looks": Step(
        "Abrindo seus looks…",
        "Os looks estão demorando…",
        "Looks conferidos",
        "Os looks não abriram",
        "Não esperei pelos looks",
    ),
    "recall": Step(
        "Relendo nossas conversas…",
        "Ainda relendo…",
        "Conversas relidas",
        "As conversas não abriram",
        "Não esperei pelas conversas",
    ),
    "forget": Step(
        "Procurando esse assunto no que guardei…",
        "Ainda procurando…",
        "Procura encerrada",
        "A procura falhou",
        "Parei de procurar esse assunto",
    ),
}
PIECE = Step(
    "Preparando {}…",
    "Está demorando, mas sigo preparando {}…",
    "Try-on: {}",
    "Não consegui provar {}",
    "Não cheguei a provar {}",
)
PIECE_BEING_TRIED_ON = PIECE._replace(
    running="Provando {}…", slow="Está demorando, mas sigo provando {}…"
)
_SUBJECTS_NAMED = 3


def listed(subjects: Sequence[str]) -> str:
    """The subjects of one line. Of many, it names the latest."""
    if len(subjects) <= _SUBJECTS_NAMED:
        return joined(subjects)
    return joined([*subjects[-_SUBJECTS_NAMED:], f"mais {len(subjects) - _SUBJECTS_NAMED}"])


def told_apart(pieces: Sequence[Item]) -> dict[Item, str]:
    """A name for each piece. Those that would share one also get their place in the answer."""
    names = {piece: named(piece) for piece in pieces}
    uses = Counter(names.values())
    for place, piece in enumerate(pieces, 1):
        if uses[names[piece]] > 1:
            names[piece] += f" ({place}ª opção)"
    return names


def tried_on(name: str, place: int | None) -> str:
    """`place` is its card's among several try-ons, which the app labels all alike."""
    line = PIECE.done.format(name)
    return f"{place}º {line[0].lower()}{line[1:]}" if place else line


def forgotten(entries: Collection[Entry]) -> str:
    """Counts what went, and repeats none of it."""
    facts = {entry.owner for entry in entries if entry.label == "fact"}
    turns = {entry.owner for entry in entries if entry.section.kind == "conversation"}
    of_plans = [entry for entry in entries if entry.section.kind == "plan"]
    # That entry only repeats a message. Its plan is as good as untouched.
    plans = {entry.owner for entry in of_plans if entry.label != "budget set by"}
    counted = [
        f"{len(owners)} {one if len(owners) == 1 else many}"
        for owners, one, many in (
            (facts, "anotação", "anotações"),
            (turns, "mensagem", "mensagens"),
            (plans, "plano", "planos"),
        )
        if owners
    ]
    where = f" em {joined(counted)}" if counted else ""
    return f"Pronto, apaguei o que havia sobre isso{where}, e este pedido também."


def plainly(items: Sequence[Item]) -> str:
    """A true sentence about the cards, to stand in for one that was not."""
    pieces = [item for item in items if item.kind != "look"]
    return f"Separei {priced(pieces)}." if pieces else "Aqui está o seu look."


def price_change(change: PriceChange) -> str:
    piece = named(change.before)
    was = change.before.price
    now = change.today.price if change.today else None
    if not (was and now):
        return f"Não achei mais {piece} na loja."
    verb = "baixou" if now < was else "subiu"
    return f"O preço d{piece} {verb} de {brl(was)} para {brl(now)}."


def colour_unchecked(unchecked: Sequence[Item], shown: int, avoided: Sequence[str]) -> str:
    if len(unchecked) == shown:
        pieces = "dessa peça" if shown == 1 else "dessas peças"
    elif len(unchecked) == 1:
        pieces = f"d{named(unchecked[0])}"
    else:
        pieces = "de algumas peças"
    what = " ou ".join(avoided)
    return f"{NO_COLOUR} {pieces} e eu não vi a foto, então confere no card se não tem {what}."
