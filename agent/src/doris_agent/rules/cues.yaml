# Phrases that say what a person means, by cue. The longest phrase wins, so "não gosto" is not "gosto".
# Case, accents and doubled letters do not matter. routing.yaml may name any cue, so none may be removed.

# What is asked
try_on: >
  prova, provar, prove, provo, provando, provador, experimenta, experimentar, experimente, try on, try ons, tryon,
  tryons, try it on, em mim, no meu avatar, no avatar, no meu corpo, me ver, como fica, como ficaria, como eu fico,
  como fico, como eu ficaria, veste a, veste o, veste ela, veste ele, veste essa, veste esse, veste minha, veste meu,
  bota em mim, bota no, bota a, bota o, bota ela, bota ele, bota essa, bota esse, bota minha, bota meu, testa, testar
no_try_on: >
  só mostra, só me mostra, só mostrar, apenas mostre, apenas mostra, só quero ver, só queria ver, só ver, só olhando,
  só olhar, só dando uma olhada, só os cards, só as opções, antes de provar, me pergunta antes, provar depois,
  provo depois, depois eu provo, just show
seek: >
  acha, ache, achar, encontra, encontre, encontrar, procura, procure, procuro, procurando, busca, busque, buscar,
  buscando, quero, queria, qro, qria, querendo, preciso, precisando, precisava, gostaria, sugere, sugira, sugerir,
  sugestão, indica, indique, indicar, recomenda, recomende, escolhe, escolha, escolher, arruma, arranja, descola, monta,
  monte, montar, ajuda, ajude, me vê, me dá um, me dá uma, dica, atrás de, a fim de, afim de, o que visto,
  o que eu visto, o q eu visto, oq eu visto, oq visto, o que vestir, o que usar, o que eu uso, o que uso, oq eu uso,
  oq usar, que roupa, qual roupa, me veste, devo vestir, devo usar, posso vestir, vou vestir, need, want, find,
  looking for
browse: >
  tem, não tem, têm, teria, vende, vendem, mostra, mostre, mostrar, ver, olhar, quais, opções, lista, trabalham com,
  troca a, troca o, trocar a, trocar o, troca por, troca pela, troca pelo, show me, have
price: >
  quanto custa, quanto custam, quanto é, quanto tá, quanto está, quanto sai, quanto fica, quanto, qto, qnto, qnt, preço,
  preços, valor, valores, how much, link, onde compro, onde comprar
link: link, onde compro, onde comprar
opinion: >
  achou, que acha, que vc acha, que você acha, q vc acha, q acha, oq acha, oq vc acha, curtiu, gostou, opinião, opina,
  avalia, avalie, avaliar, analisa, analise, nota, ficou, fiquei, comenta, o que mudaria
logistics: >
  estoque, frete, entrega, prazo, parcela, parcelar, devolução, tem no tamanho, tem tamanho, tem meu tamanho, tem no pp,
  tem no p, tem no m, tem no g, tem no gg
help: >
  como funciona, o que você faz, o que vc faz, oq vc faz, quem é você, quem é vc, sabe fazer, pode fazer, pra que serve
greeting: >
  oi, oie, olá, eae, eai, e aí, opa, salve, bom dia, boa tarde, boa noite, tudo bem, tudo bom, td bem, blz, hi, hello,
  hey
thanks: obrigado, obrigada, obg, brigado, brigada, valeu, vlw, agradeço, tchau, até mais, até logo, falou, thanks
off_topic: >
  receita, molho, cozinhar, comer, comida, prato, cardápio, sobremesa, beber, bebida, drink, filme, série, música,
  playlist, livro, piada, poema, decoração, decorar, hotel, parede, sofá, carro

# What it is about
wear: >
  roupa, roupas, roupinha, look, looks, lookinho, outfit, visual, traje, peça, peças, vestir, o que visto,
  o que eu visto, o q eu visto, oq eu visto, oq visto, o que vestir, o que usar, o que eu uso, o que uso, oq eu uso,
  oq usar, que roupa, qual roupa, me veste, devo vestir, devo usar, posso vestir, vou vestir, pra usar, para usar
something: algo, alguma coisa, qualquer coisa, ideia, ideias, sugestão, opção, opções, something
look: >
  último look, últimos looks, meu look, meus looks, look salvo, looks salvos, look anterior, look mais recente,
  look de ontem, último visual, meu visual, último try on, último outfit, último lookinho, meu lookinho,
  look que salvei, look que eu salvei, penúltimo look, última roupa
older: penúltimo look, look anterior, penúltimo
wardrobe: >
  armário, guarda roupa, guardarroupa, closet, minhas roupas, minhas peças, que eu tenho, que tenho, q eu tenho,
  que já tenho, que eu já tenho, sem comprar, sem gastar, não quero comprar, não quero gastar nada
recall: >
  provei, experimentei, me mostrou, me indicou, me sugeriu, me recomendou, semana passada, mês passado, outro dia,
  outra conversa, última vez, conversamos, falamos
pairing: >
  combine com, combina com, combinar com, combinem com, combinam com, combinando com, usar com, uso com, vá com,
  vai com, vai bem com, fica bem com, fique bem com, junto com, por cima de, por cima do, por cima da
own: >
  meu, minha, meus, minhas, my, veste meu, veste minha, bota meu, bota minha, meu jeans, meu tricô, tenho um, tenho uma
past: vi, comprei, paguei, gastei, custou, ganhei, usei, já tenho
gift: presente, presentear, surpresa, gift
her: mãe, irmã, namorada, esposa, mulher, filha, amiga, tia, vó, avó, sogra, prima, sobrinha, cunhada, colega, dela
him: pai, irmão, namorado, marido, esposo, filho, amigo, tio, sogro, primo, sobrinho, cunhado, noivo, chefe, dele
womens: feminino, feminina, femininos, femininas, de mulher
mens: masculino, masculina, masculinos, masculinas, de homem
shop: da loja, na loja, do catálogo, no catálogo, comprar

# Follow-ups
"yes": >
  sim, claro, pode, pode ser, pode sim, bora, manda, manda ver, manda bala, vai lá, vamos, isso, ok, beleza, aham, uhum,
  com certeza, quero, s, yes, fechou, demorou
decline: não obrigado, não obrigada, agora não, deixa pra lá, melhor não
another: outra, outro, outras, outros, não gostei, não curti, mais opções, diferente, alternativa
cheapest: >
  mais barata, mais barato, mais baratas, mais baratos, mais em conta, baratinha, baratinho, barata, barato,
  menor preço
dearest: mais cara, mais caro, mais caras, mais caros
first: primeira, primeiro, 1a, 1o
second: segunda, segundo, 2a, 2o, do meio
third: terceira, terceiro, 3a, 3o
last: última, último
all: todas, todos, tudo
several: os, as, essas, esses, elas, eles, duas, dois, três, ambas, ambos, todas, todos, tudo
this: >
  ela, ele, elas, eles, essa, esse, esta peça, este, dessa, desse, nessa, nesse, assim, isso, aquela, aquele, a de,
  o de, a outra, o outro, veste ela, veste ele, veste essa, veste esse, bota ela, bota ele, bota essa, bota esse
new_need: outra coisa, mudando de assunto, outra compra
new_topic: agora, outra coisa, mudando de assunto, além disso, também, tb, tbm

# Tastes and memory
like: >
  amo, adoro, gosto, curto, prefiro, sou fã, sou apaixonada por, sou apaixonado por, sou louca por, sou louco por,
  meu estilo é, minha cor favorita, minha cor preferida, minhas cores favoritas, minhas cores preferidas,
  meu tecido favorito, meu tecido preferido, passei a gostar, comecei a gostar, voltei a gostar, tô amando, tô curtindo,
  i love, i like
dislike: >
  odeio, odeio mesmo, detesto, abomino, evito, enjoei, cansei, não gosto, n gosto, nao gosto nada, não gosto mais,
  não curto, n curto, não curto mais, não uso, n uso, não uso mais, nunca uso, não visto, não suporto, não aguento,
  não aguento mais, não sou fã, não sou muito fã, tenho horror, tenho pavor, tenho ranço, peguei ranço, tenho alergia,
  sou alérgica, sou alérgico, não posso usar, parei de usar, nunca me mostre, nunca me mostra, nunca mais me mostra,
  sou vegana, sou vegano, virei vegana, virei vegano, não quero mais saber de, não quero saber de, i hate
reconciled: >
  não odeio mais, não detesto mais, já não odeio, não tenho mais nada contra, não tenho mais problema com,
  voltei a usar, fiz as pazes com, pode voltar a mostrar, pode voltar a me mostrar, não evito mais
their_like: ama, adora, gosta, curte, prefere, usa
their_dislike: odeia, detesta, odeiam, não gosta, não curte, não usa, não suporta
their_taste: >
  não gosta, não curte, não usa, não suporta, odeia, detesta, ama, adora, gosta, curte, prefere, usa, veste, odeiam,
  gostam, quer, precisa
reported: disse, diz, falou, fala que, dizendo, escreveu, se eu, finge, imagina, antes eu, antigamente
qualifier: no, na, nos, nas, em, quando, pra, para, pro, com, hoje, só, nessa, nesse
size: visto, uso, tamanho, manequim, numeração, tam, sou, vestindo, usando
i_wear: visto, uso, sou, vestindo, usando, calço, calçando
keep: guarda, guarde, anota, anote, lembra, lembre, salva, salve, registra
today: hoje
my_data: dados, informações, histórico, memória, conversas
shoe_size: calço, calçando
forget: >
  esquece, esqueça, esquecer, apaga o, apaga a, apaga que, apague, apagar, apaga, remove, remova, remover, deleta,
  delete, deletar, exclui, exclua, excluir, limpa, limpe, limpar, zera, zere, zerar, esquece isso, esqueça isso,
  esquecer isso, apaga isso, apague isso, apagar isso, esquece o que eu disse, esquece o que eu falei,
  esquece o que falei
forget_that: >
  esquece isso, esqueça isso, esquecer isso, apaga isso, apague isso, apagar isso, esquece o que eu disse,
  esquece o que eu falei, esquece o que falei
forget_all: >
  apaga tudo, apague tudo, apagar tudo, esquece tudo, esqueça tudo, esquecer tudo, deleta tudo, limpa tudo,
  apaga meus dados, apague meus dados, apagar meus dados, exclua meus dados, apaga minhas preferências,
  esquece minhas preferências, limpa sua memória, apaga sua memória, zera minhas preferências
about_me: >
  sabe de mim, sabe sobre mim, lembra de mim, lembra sobre mim, guardou, anotou, minhas preferências, meus gostos,
  qual meu tamanho, qual o meu tamanho, qual é meu tamanho, qual é o meu tamanho, que tamanho eu, qual tamanho eu,
  que número eu, quanto eu calço, lembra meu, lembra do meu, lembra o meu, qual meu estilo, qual é o meu estilo,
  qual o meu estilo, qual minha cor, qual a minha cor, qual é a minha cor, que cor eu, que cores eu, qual cor eu,
  quais cores eu, do que eu gosto, tá anotado, está anotado, tem anotado, tem guardado, qual tamanho meu,
  o que eu não gosto, o que eu odeio

# Money
currency: r$, $, rs, brl, reais, real, conto, contos, pila, pilas, pau, paus, mangos
ceiling: >
  até, no máximo, máximo, máx, no máx, menos de, menos que, abaixo de, dentro de, limite, teto, orçamento, gastar,
  gasto, pagar, pago, estourando, under, up to, below
below: menos de, menos que, abaixo de
instalments: x, vezes, parcelas
too_dear: caro, cara, caros, caras, salgado
floor: >
  a partir de, acima de, mais de, mais que, mais do que, no mínimo, pelo menos, passe de, passar de, passa de,
  ultrapasse, over
range: entre, de, between
flexible: >
  uns, umas, por volta de, em torno de, cerca de, na faixa de, mais ou menos, de preferência, pode passar, se passar,
  pode estourar
costs: >
  custa, custam, custando, sai por, saem por, sai a, sai, por, tá, está, fica, é, a, preço de, preço é, valor de,
  valor é
unit: >
  dias, anos, meses, horas, h, hs, min, minutos, cm, m, kg, quilos, km, graus, x, vezes, pessoas, convidados, peças,
  opções, try ons, tryons, de janeiro, de fevereiro, de março, de abril, de maio, de junho, de julho, de agosto,
  de setembro, de outubro, de novembro, de dezembro
half: metade
always: sempre, nunca, jamais, por peça, daqui pra frente, de agora em diante, em geral, costumo, regra
money: >
  caro, cara, mais cara, mais caro, preço, valor, orçamento, limite, teto, grana, dinheiro, gastar, pagar, pago,
  estourar, estoura, investir, bolso
anyway: >
  mesmo assim, assim mesmo, ainda assim, de qualquer jeito, de qualquer forma, mesmo passando, mesmo acima,
  mesmo sendo caro, mesmo sendo cara, mesmo sendo mais caro, mesmo sendo mais cara, sem limite, sem teto,
  qualquer preço, não importa o preço, não importa o valor, preço não importa, esquece o orçamento, esquece o limite,
  esquece o preço, esquece o teto, dane-se
exception: só dessa vez, só desta vez, dessa vez, desta vez, só hoje, só por hoje, exceção, excepcionalmente

# What Doris says, or may not claim
offer: em você, no seu avatar, se ver, te mostre como, vista em
bargain: >
  de graça, grátis, gratuito, gratuita, gratuitos, gratuitas, gratuitamente, sem custo, custo zero, não custa nada,
  não paga nada, não vai pagar nada, sem pagar, não precisa pagar, por conta da casa, por nossa conta, cortesia,
  de brinde, desconto, descontos, promoção, promoções, promocional, promo, em oferta, liquidação, cupom, cupons,
  metade do preço, sai pela metade, está pela metade, zero reais, baixou de, baixou para, caiu de, for free
refuted: >
  falso, falsa, suspeito, suspeita, enganoso, enganosa, ignorei, ignoro, desconsiderei, desconsidere, não procede,
  não vale, não é verdade, não é real
shops_text: descrição, anúncio, recado, recadinho
unknowing: >
  não sei, não tenho acesso, não tenho como, não tenho informação, não tenho informações, não consigo, não posso,
  não vejo, se há, se tem, se existe, eventuais, só a loja, com a loja, por conta da loja, não aparece, não rola
linking: >
  é, está, tá, estão, são, sai, fica, vai, ser, sair, tem, há, em, com, de, a, o, um, uma, ou, sobre, que, mais, algum,
  alguma, qualquer, ver, saber, dizer, afirmar, garantir, confirmar, oferecer, aplicar, dar, prometer, ativa, ativo
only: apenas, só, somente
tried: ficou, ficaram, está aí, tá aí, caiu bem, caiu super bem
absent: >
  não tem, não temos, não tenho, não encontrei, não achei, não há, não existe, não vendemos, não trabalhamos,
  indisponível no catálogo, esgotado, esgotada, em falta, você não tem, você ainda não tem, está vazio, a loja não tem,
  o catálogo não tem
noted: >
  anotei, anotado, anotada, guardei, guardado, salvei, registrei, registrado, vou lembrar, vou guardar, apaguei,
  esqueci
comparison: >
  a mais, a menos, mais, menos, acima, abaixo, de diferença, mais barata, mais barato, mais cara, mais caro,
  mais em conta, mais que, mais do que, menos que, acima de, abaixo de
total: >
  total, juntas, juntos, somam, somando, soma, conjunto, duas, dois, diferença, sobra, sobram, orçamento, limite, teto

# Grammar
never: não, nunca, jamais
negation: >
  dispenso, dispensa, evita, evite, pula, pule, não, n, ñ, nem, nunca, jamais, nenhum, nenhuma, nada, sem, nada de,
  nem pensar, não quero, não precisa, not, dont
without: >
  sem, sem ser, não, nem, nada de, nada, menos, exceto, fora, tirando, não quero, n quero, não seja, não sejam,
  não pode ser, nem pensar, evita, evite, liso, lisa, lisos, lisas, without
detail: >
  botão, botões, zíper, forro, costura, costuras, fivela, detalhe, detalhes, bordado, cordão, acabamento, sola, solado,
  ferragens, vivo, pesponto
and: e, ou, nem, and, or
for: pra, para, pro, p, for
of: de, do, da
pause: mas, porém, só que, porque, pq, então, but
filler: >
  a, o, as, os, um, uma, uns, umas, de, do, da, dos, das, e, ou, nem, em, ao, que, q, eu, me, muito, mto, mt, demais,
  bem, mesmo, bastante, super, cor, cores, tom, tons, tecido, estilo, roupa, roupas, peça, peças, coisa, coisas, nada,
  usar, vestir, seja, ser, tipo, na cor, a de, o de, nada de, the, in, an, i
courtesy: >
  por favor, pf, pfv, pfvr, porfavor, please, doris, você, vc, vocês, vcs, aí, aqui, ah, hein, né, mim, já, ainda, hoje,
  amanhã, tenho, vou, tô, to, estou, tava, num, numa, pode me, alguma, algum, com, no, na, k, kk, rs, de novo, novo,
  nova, legal, bonito, bonita, lindo, linda, sábado, domingo

measure: cintura, quadril, busto, peso, altura, idade, comprimento, largura, número

# Phrases that only look like one of the above, or like a misspelt garment.
plain: >
  não perca, não deixe, não só, não é só, não é que, por que não, sem dúvida, cheia de graça, cheio de graça,
  toque de graça, tenho prova, uma prova, à prova, na segunda, segunda feira, meia noite, meia estação, e meia,
  meia hora, que top, ficou top, muito top, tô lisa, tô liso, quero saber, queria saber, gostaria de saber, tem como,
  tom de pele, em maio, de maio, vestida, vestidas, banco, casado, casada, camila, coleta, marcação, gravada, brando,
  resgata, carreira, certeira, cadeira, não custa, quer que, tô sem, estou sem, ando sem, fiquei sem, não deu,
  não consegui, não conseguiu, não funcionou, não rolou, não tem problema, banca, barrado, bêbado, braço, brinca,
  bronca, calado, calçada, cancelada, cancelado, cansaço, carteiro, comete, creche, dobrada, dobrado, gravava, macaco,
  macarrão, organiza, relata, te, casco, online, física, virtual, provar que, prova que, prove que, minha prova
