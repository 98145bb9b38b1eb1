# Basic mode's fixed lines.
not_understood: No modo básico eu só entendo pedidos simples de moda. Que peça ou ocasião você tem em mente?
outage: A consulta falhou e não consegui conferir isso agora. Tenta de novo em instantes?

because: # Why a piece is left out.
  banned: você pediu para não ver mais
  turned down: você já descartou essa peça
  banned store: é de uma loja que você evita
  given away: você não tem mais essa peça
  avoided: tem algo que você evita
  other cut: é de outra modelagem
  over budget: passa do seu limite
  under price range: fica abaixo da faixa que você pediu

talk: # With nothing to show: the line of the first signal, or kind of clause, that the message has.
  drop: Tudo bem, deixa pra lá. O que você quer ver agora?
  lift: Combinado, sem limite de preço. O que você quer ver?
  budget: Combinado. Que peça ou ocasião você tem em mente?
  try_on_rule: Combinado, só provo quando você pedir.
  logistics: Estoque, tamanhos e entrega eu não consigo ver. Isso é com a loja, pelo link do card.
  forget_all: Não apaguei nada. Se quiser que eu apague seus dados, escreva “apaga tudo que você sabe sobre mim”.
  forget: Não apaguei nada. Para eu esquecer uma anotação, diga qual, como em “esquece que eu odeio verde”.
  off_topic: Isso foge da minha área, que é moda. Quer ajuda com algum look?
  help: Eu acho peças, monto looks, provo tudo no seu avatar e lembro dos seus gostos. O que você quer vestir?
  bargain: Não tenho informação sobre descontos. O preço que eu vejo é o do card.
  asks_try_on: Qual peça você quer provar? Me diz o nome dela ou a posição na lista.
  too_dear: Entendi. Até quanto você quer pagar?
  dislike: Não anotei nada. Se for um gosto seu em roupas, me diz numa frase só, como “não gosto da cor vinho”.
  wear: &what Me conta a ocasião ou a peça que você tem em mente?
  something: *what
  decline: Tudo bem! Se quiser ver outra peça, é só falar.
  thanks: Imagina! Quando quiser outro look, é só chamar.
  greeting: Oi! Sou a Doris, sua consultora de moda. O que vamos vestir hoje?
  agrees: *what
  wants_another: *what
  seek: *what
  negation: Tudo bem. Quer ver outra peça ou me contar a ocasião?
