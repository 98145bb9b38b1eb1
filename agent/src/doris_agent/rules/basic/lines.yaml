# Basic mode's fixed lines.
lines:
  not_understood: No modo básico eu só entendo pedidos simples de moda. Que peça ou ocasião você tem em mente?
  outage: A consulta falhou e não consegui conferir isso agora. Tenta de novo em instantes?
  several_budgets: Fiquei em dúvida com os valores. Me diz uma peça de cada vez, e até quanto quer pagar nela?
  no_outfit: Não achei nada que sirva para isso. Me diz uma peça, ou outro limite?
  empty_wardrobe: Não vejo peças no seu armário.
  theirs: Não tenho acesso aos looks nem ao armário de outra pessoa, só aos seus.

  agreed: Combinado. Que peça ou ocasião você tem em mente?
  lifted: Combinado, sem limite de preço. O que você quer ver?
  try_on_rule: Combinado, só provo quando você pedir.
  dropped: Tudo bem. O que você quer ver agora?

  cannot_see: No modo básico eu não consigo ver fotos, e uma foto não dá para provar.
  describe_it: Me descreve a peça que eu procuro uma parecida?
  by_the_description: No modo básico eu não vejo a foto, então vou pela descrição.
  cannot_compare: Aqui estão os looks. No modo básico eu não vejo as fotos, então a escolha fica com você.
  no_try_on: Não tenho uma prova dessa peça para avaliar. Me diz qual você quer provar.
  failed_try_on: A prova não saiu, então não tenho o que avaliar. Se quiser, escreva “tenta de novo”.
  no_such_look: Não achei esse look entre os seus salvos.

  memory_outage: Minha memória está fora do ar, então não consigo conferir isso agora.
  no_facts: Ainda não sei seus gostos nem seu tamanho.
  no_plans: No modo básico eu não consigo abrir nem mudar planos e listas, nem somar seus gastos. Só consigo procurar e provar peças.
  has_plans: Também guardo planos ou listas seus, mas no modo básico não consigo abri-los.
  no_favourites: Você ainda não guardou favoritos.
  not_recalled: Não achei isso nas nossas conversas. Me diz a peça que eu procuro no catálogo?

because: # Why a piece is left out.
  banned: você pediu para não ver mais
  turned down: você já descartou essa peça
  banned store: é de uma loja que você evita
  given away: você não tem mais essa peça
  avoided: tem algo que você evita
  other cut: é de outra modelagem
  over budget: passa do seu limite
  under price range: fica abaixo da faixa que você pediu

talk: # With nothing shown and nothing changed: the line of the first signal that the message has.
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
