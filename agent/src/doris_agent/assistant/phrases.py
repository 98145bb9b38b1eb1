"""What Doris says when code speaks for her."""

from collections.abc import Sequence

from doris_agent.domain.evidence import Evidence
from doris_agent.domain.item import Item
from doris_agent.language.money import brl
from doris_agent.language.traits import piece_of
from doris_agent.language.wording import describe_item, is_feminine, joined
from doris_agent.policy.words import fault, split_sentences

EMPTY = "Sua mensagem chegou vazia. Me conta o que você procura?"
TOO_LONG = "Essa mensagem ficou longa demais para mim. Pode resumir em até 8.000 caracteres?"
TOO_FAST = "Opa, chegaram muitas mensagens seguidas. Me dá um minutinho e manda de novo?"
CROWDED = "Estou atendendo muita gente agora. Pode mandar de novo em um minutinho?"
STILL_ANSWERING = "Ainda estou respondendo sua mensagem anterior. Manda esta de novo assim que eu terminar?"
BROKEN_PICTURE = "Não consegui abrir uma foto que você mandou. Pode reenviar em JPEG ou PNG?"
TRY_ON_FAILED = "Não consegui gerar o try-on agora. É só pedir que eu tento de novo."
TRY_ON_LATE = "O try-on demorou mais do que eu posso esperar. É só pedir que eu tento de novo."
OUT_OF_TIME = "Demorei demais e não consegui terminar. Pode pedir de novo?"
CARD_FAILED = "Tive um problema para exibir as imagens, então pode faltar alguma aqui."
NOT_SAVED = "Minha memória está fora do ar, então não consegui guardar nem apagar nada desta mensagem."
NOT_CHANGED = "Corrigindo: não consegui alterar isso na minha memória. Pode me dizer com outras palavras?"
AT_A_LOSS = "Não consegui chegar a uma boa resposta para isso. Pode me dizer de outro jeito o que você procura?"
BUG = "Tive um problema inesperado. Pode tentar de novo?"


def named(item: Item) -> str:
    """With its article: "a camisa de linho branca", "o seu blazer preto"."""
    piece = piece_of(item)
    name = item.name.capitalize() if item.name.isupper() else item.name
    # A wardrobe piece has only tags for a name, and a shop's name for a product may itself make a claim.
    if (item.kind == "owned" and piece) or fault(name, Evidence()) or len(split_sentences(name)) > 1:
        name = describe_item(item)
    article, yours = ("a", "sua ") if is_feminine(piece) else ("o", "seu ")
    return f"{article} {yours if item.kind == 'owned' else ''}{name[:1].lower()}{name[1:]}"


def priced(items: Sequence[Item]) -> str:
    return joined([f"{named(item)} ({brl(item.price)})" if item.price else named(item) for item in items])


def plainly(items: Sequence[Item]) -> str:
    """A true sentence about the cards, to stand in for one that was not."""
    pieces = [item for item in items if item.kind != "look"]
    return f"Separei {priced(pieces)}." if pieces else "Aqui está o seu look."
