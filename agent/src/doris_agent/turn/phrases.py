"""What Doris says when code speaks for her."""

from collections.abc import Sequence

from doris_agent.catalog.item import Item
from doris_agent.catalog.wording import label, priced
from doris_agent.memory.changes import MOST_FACTS, Trouble
from doris_agent.memory.conversation import Erasure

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
AT_A_LOSS = "Não consegui chegar a uma boa resposta para isso. Pode me dizer de outro jeito o que você procura?"
LOOKUP_FAILED = "A consulta falhou e não consegui conferir isso agora. Tenta de novo em instantes?"
BUG = "Tive um problema inesperado. Pode tentar de novo?"

FACTS_NOT_SAVED = (
    "Minha memória está fora do ar, então não consegui guardar nem apagar nada desta mensagem."
)
TURN_NOT_SAVED = (
    "Não consegui salvar esta resposta, então posso não me lembrar dela na próxima mensagem."
)
MEMORY_TROUBLES: dict[Trouble, str] = {
    "unclear": "Não consegui anotar uma coisa. Se era para guardar ou esquecer, me diz com outras palavras?",
    "unknown": "Não achei isso nas minhas anotações, então não havia o que apagar.",
    "full": f"Não anotei: já guardo {MOST_FACTS} coisas sobre você, que é o meu limite. Me peça para esquecer alguma.",
}
ASK_TO_ERASE: dict[Erasure, str] = {
    "everything": "Quer que eu apague tudo o que sei sobre você: gostos, medidas, anotações e conversas? "
    "Não dá para desfazer. Se for isso, responda sim; se não, é só me dizer o que procura.",
    "conversation": "Quer que eu apague esta conversa? Não dá para desfazer, e o que anotei sobre você continua. "
    "Se for isso, responda sim.",
}
ERASED: dict[Erasure, str] = {
    "everything": "Pronto, apaguei tudo o que eu sabia sobre você. Seu armário e seus looks continuam no app.",
    "conversation": "Pronto, apaguei esta conversa. O que anotei sobre você continua guardado.",
}

# Each step's feedback line: running, slow, done and failed.
STEPS = {
    "catalog": (
        "Buscando no catálogo…",
        "A busca está demorando, sigo esperando…",
        "Busca concluída",
        "A busca falhou",
    ),
    "wardrobe": (
        "Olhando seu armário…",
        "O armário está demorando…",
        "Armário conferido",
        "O armário não abriu",
    ),
    "looks": (
        "Abrindo seus looks…",
        "Os looks estão demorando…",
        "Looks conferidos",
        "Os looks não abriram",
    ),
    "recall": (
        "Relendo nossas conversas…",
        "Ainda relendo…",
        "Conversas relidas",
        "As conversas não abriram",
    ),
    "garment": (
        "Preparando a peça…",
        "A peça está demorando, sigo esperando…",
        "Peça pronta",
        "A peça não ficou pronta",
    ),
    "tryon": (
        "Gerando seu try-on…",
        "O try-on está demorando, sigo esperando…",
        "Try-on pronto",
        "O try-on não ficou pronto",
    ),
}


def plainly(items: Sequence[Item]) -> str:
    """A true sentence about the cards, to stand in for one that was not. It has none of the shop's text."""
    pieces = [
        item.model_copy(update={"name": label(item)}) for item in items if item.kind != "look"
    ]
    return f"Separei {priced(pieces)}." if pieces else "Aqui está o seu look."
