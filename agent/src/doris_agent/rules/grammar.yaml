# What the rules parse. A fact or a limit needs a clause that one of `clauses` matches from end to end.
#
#   a | b   either      ( )   a group      [ ]   optional      { }   any number of times      suicid*   any word that starts so
#   <name>  one of `parts`, a cue of cues.yaml, a kind of term in vocabulary.yaml, or one of these:
#           <small> a number up to 60 (a size, a day), <medium> one under 200 (an age, a height), <large>, <ordinal>,
#           <mark> punctuation, <unknown> a word that is no term and no cue, <any> word,
#           <more> any word that does not end the clause, <end> of the clause.
#
# Case, accents and doubled letters do not matter. Inside { }, the first alternative that fits is taken.

clauses: # Each may have <lead> words before it and <tail> words after it. The longest wins, then the first.
  erase_data: >
    <erase> (tudo [o] (que | q) [<you>] (sabe | guardou | anotou | tem | lembra | salvou) (sobre | de) mim
    | tudo sobre mim | [todos | todas] [os | as] (meus dados [pessoais] | minhas informações))
  erase_everything: >
    (apaga | apague | apagar | deleta | deletar | exclui | exclua) tudo
    | <erase> ([todas] [as] minhas preferências | [toda] [a] sua memória | [todo] [o] meu histórico
    | tudo [o] (que | q) [<you>] (sabe | guardou | anotou))
  erase_conversation: (apaga | apague | apagar | deleta | deletar | exclui | exclua) [a] (essa | esta | nossa | a) conversa
  forget_last: <forget_that>
  forget_size: <erase> [o] meu (tamanho | manequim)
  forget_shoe_size: <erase> ([o] meu número (de <shoe> | do pé) | quanto eu calço)
  forget_budget: <erase> [o] meu (limite | teto | orçamento) [de preço | por peça]
  forget_taste: (<reconciled> | <erase> (que | q) [eu] (<hate> | <love>)) <tastes>
  drop: (esquece | esqueça) [tudo] [isso | [o] que <you> (mostrou | sugeriu | falou)] | deixa (pra lá | quieto) | <new_need>
  done: >
    resolvido | resolvida | [já] (resolvi | comprei) [isso | o presente] | (isso | o presente) [já] (tá | está) resolvido
    | (compra | assunto) (feita | encerrado) | (próxima | nova) compra

  dislike: <hate> <tastes> [de jeito nenhum] | <item> [eu] (odeio | detesto | (não | nunca) (uso | visto | gosto))
  like: <love> <tastes> | <item> é [a | o] (minha cor | meu tecido | meu estilo) <favourite>
  vegan: (sou | virei) (vegana | vegano)
  their_dislike: (ela | ele) <their_dislike> <tastes>
  shoe_size: >
    (calço | meu pé é | tô calçando) [o] [número] <small> | <i_take> <small> (no pé | nos pés | (de | em) <shoe>)
    | (uso | meu) <shoe> [é] [número | tamanho] <small>
  trouser_size: <i_take> (<small> | <letter>) (de | em | na | nas) <trousers> | (uso | visto) <trousers> [tamanho] <small>
  size: >
    (visto | uso | tô vestindo | estou vestindo) [o] [tamanho] <letter> | visto <small>
    | ((visto | uso | sou) [o] (tamanho | manequim) | [o] meu (tamanho | manequim) [agora] [é]) (<letter> | <small>)
  usual_budget: >
    (nunca | jamais) (gasto | pago | [mais] <show> [nada | peça | peças | roupa | roupas]) <over> <money> [<each>]
    | sempre (gasto | pago) <at_most> <money> [<each>] | nunca passo de <marked> [<each>]
    | [o] meu <limit> (é sempre | sempre é | de sempre é) [de | até] <money> [<each>]
    | [o] meu <limit> é [de] <money> [<each>] (pra | para) sempre
  try_on_rule: (nunca | não) <try> [nada] [em mim] sem eu pedir | só <try> [em mim] (quando | se) eu pedir
  bought: (comprei | levei | acabei de comprar) <card>
  ban: nunca mais <show> <card> | não <show> (mais <card> | <card> nunca mais)
  favourite: (salva | guarda | anota) <card> (nos [meus] favoritos | como favorita | como favorito) | favorita <card>

  lift: >
    sem (limite | teto) [de preço | de valor] | qualquer preço | (não importa | tanto faz) o (preço | valor)
    | [o] (preço | valor) (não importa | tanto faz) | (esquece | tira | ignora) o (<limit> | preço)
  insist: >
    <want_it> [<card> | (a | o) <described>] <anyway> | mesmo assim [eu] <want_it> [<card>]
    | [<want_it> | é] <card> (mesmo | mesma)
  budget: >
    ([só] (tenho | tô com | estou com) (<marked> | <large> | <at_most> <money> | uns <marked> | <money> (pra | para) gastar)
    | [só] (posso | quero | pretendo | consigo | dá pra) (gastar | pagar | investir) [<at_most> | uns] <money>
    | (posso | dá pra) ir até <money> | [o] (meu <limit> | orçamento) [é] [de] [até | uns] <money> | <limit> [de] <marked>
    | não (quero | posso | vou | pode) (gastar | pagar | passar) (<over> | de) <money>
    | não (gasto | pago | <show> [nada]) <over> <money> | <over> <money> ([eu] não (pago | posso | dá) | é caro | fica caro))
    [no máximo] [(pra | para) gastar] {<bit>}
  request: "{<bit>} <ask> {<ask> | <bit>}"
  refusal: (não | n) quero [nada | mais] <items> | <items> (nem pensar | não dá)
  "yes": (<yes> | isso mesmo | pode apagar | tenho certeza | confirmo | apaga | quero sim) {sim | claro | pode | quero}
  aside: >
    <greeting> | <thanks> | <lead> | <tail> | <praise> | enjoei | cansei | mudei de ideia | corrigindo | pensando bem
    | (anota | guarda | lembra) [aí | isso | disso] | (pra | para) (<you> (saber | me conhecer) | ser sincera | ser sincero)
    | a propósito | por sinal | que pena | achei caro | (tá | muito) caro | <no_try_on> | sem provar
    | não (gostei | curti) [muito] [dessa | desse | dela | dele | de nenhuma | de nenhum]
  # With no verb of its own, it counts only beside a clause that is understood.
  fragment: "[pode ser | prefiro] <bit> {<bit>}"
  amount: "[tenho | uns | até] (<marked> | <number>)"
  # Last, so that a piece, a limit or a fact of the same length is taken for that.
  forget_subject: >
    <forget_about> <more> {<more>} | <forget_verb> tudo [[o] que <any> <told>] (dela | dele | disso)
    | <forget_the> (<unknown> | <relative>) {<more>} | <forget_verb> que eu <more> {<more>}

signals: # Found anywhere in a message. routing.yaml may name them.
  verdict: >
    como (ficou | ficaram | fiquei) (<end> | em mim | com | [o | a | meu | minha] (<piece> | look | try on))
    | (qual | quais) (ficou | caiu | [<any>] [<any>] [<any>] (ficou | caiu | vestiu)) (melhor | mais)
    | (ficou | fiquei | caiu) (bom | boa | bem | legal | bonita | bonito) [em mim] ?
    | (que | q | oq) [<you>] achou (<end> | do try on | da prova) | (compara | compare) (os | as) (dois | duas | try ons | looks)
  wonders: <you> acha (que | q)
  compares: qual | quais | compara | compare
  remembers: provei | experimentei | [me] (mostrou | indicou | sugeriu | recomendou) | conversamos | falamos
  retry: (tenta | tente | tentar | tenta aí | faz) (de novo | novamente | outra vez | mais uma vez) | try again
  praise: <praise>
  favourites: meus favoritos | minhas favoritas | (peças | que) [eu] (favoritei | salvei) <end>
  plans: >
    (a | na | da | pra | minha | minhas | nossa | essa | nessa | dessa) (lista | listas | listinha) | carrinho
    | (o | os | no | do | meu | meus | que | quais) (plano | planos) | (quanto | qto) [eu] [já] gastei
    | falta (comprar | pagar) | (que | q) [eu] separei | avisa (se | quando)
  sums: (quanto | qto) ((tá | está) dando | sobra | sobrou | falta) | [o] total
  own_clothes: >
    armário | guarda roupa | closet | minhas (roupas | peças) | sem (comprar | gastar) | não quero (comprar | gastar) nada
    | (o | roupas | peças | <piece> | <trait>) (que | q) [eu] [já] tenho (<end> | em casa | aqui)
  theirs: >
    (o | os | último | últimos | no | do) (look | looks | armário | guarda roupa | closet)
    ((da | do) (<unknown> | [minha | meu] <relative>) | dela | dele)
  gift: <recipient>
  child: >
    (<piece> {[de] <trait>} | <wear>) (infantil | infantis | de (criança | bebê | menino | menina))
    | <for_a> <little_one> | <recipient> de (<childs_age> (ano | anos | aninhos) | <small> meses)
  for_me: (pra | para) mim | eu (visto | uso)
  lasting: <always> | hoje | tudo | nenhuma | nenhum | qualquer | cada | conversa | mês | coisas

parts:
  next_piece: "[<any> <mark>] (e | agora | agr) [o | a | um | uma] <piece>"
  lead: >
    ah | ai | oi | olha | bom | bah | nossa | doris | eu | agora | também | tb | já | na verdade | aliás | sinceramente | enfim
    | por favor | (anota | lembra | saiba | guarda | sabe) [aí] (que | q) | antes de tudo
  tail: >
    viu | tá | ok | né | hein | k | kk | rs | haha | por favor | pf | pfv | pfvr | please | doris | aí | mesmo | demais | muito
    | agora | também | tb | (pra | para) sempre | obrigada | obrigado | obg
  joiner: <mark> | e | mas | porém | só que | porque | pq | pois | então | but
  next_request: me (acha | mostra | sugere | indica)
  hearsay: <reported> | <quote> | dizem | falam | fala | repete | repetindo | frase | exemplo | supondo | digamos
  joking: sqn | só que não | mentira | brincadeira | brincando | zoeira | ironia | até parece
  you: você | vc | tu | vocês | vcs
  erase: >
    [quero que <you> | quero | pode] (apaga | apague | apagar | esquece | esqueça | esquecer | deleta | delete | deletar
    | exclui | exclua | excluir | remove | remova | remover | limpa | limpe | limpar | zera | zere | zerar)
  forget_verb: >
    [quero que <you> | quero | pode] (esquece | esqueça | esquecer | apaga | apague | apagar | deleta | delete | deletar
    | exclui | exclua | excluir) [só]
  forget_the: <forget_verb> ([a | o] (minha | meu) | a | o | essa | esse | aquela | aquele)
  forget_about: >
    <forget_verb> [tudo | [os] meus dados | [a | as | o | essa | esse] (parte | história | assunto | conversa | conversas
    | mensagens | informações | histórico)] [[o] (que | q) [eu | <you> | a gente] [te] <told>]
    (sobre | a respeito | da | do | de | das | dos)
  told: disse | falei | contei | falou | falamos | conversamos | sabe | guardou | anotou | tem | lembra
  praise: amei | adorei | gostei | curti | apaixonei | arrasou | perfeito | perfeita | [que] (linda | lindo) | ficou (ótimo | lindo | linda)
  i_tried: provei | experimentei
  firm_yes: sim | claro | quero | pode | confirmo | tenho certeza | com certeza | apaga | isso | yes | s

  # Tastes and sizes
  love: >
    (amo | adoro | gosto | curto | sou [muito] fã | sou (apaixonada | apaixonado | louca | louco) por | passei a gostar
    | comecei a gostar | voltei a gostar | i love | i like) {muito | mto | demais | bastante | mesmo}
    | [o] meu estilo [<favourite>] é [mais | bem] | [a | o] (minha cor | meu tecido) <favourite> é
    | [as] minhas cores <favourite> são
  favourite: favorita | favorito | favoritas | preferida | preferido | preferidas
  hate: >
    (tenho (alergia | horror) | sou (alérgica | alérgico)) (a | ao)
    | <dislike> {muito | mto | nada | mais | mesmo | nem um pouco}
  reason: me | fica | fico | acho | dá | sempre | nunca | desde | combina | não (combina | fica | me)
  tastes: <item> {(, | e | ou | nem) [nem | e] <item>}
  items: <item> {(nem | ou) <item> | e <colour>}
  # Never "a saia" or "o preto", which may be one card.
  item: >
    [de | com] [usar | vestir] [nada [de | em | com]] [[a | o | da | do | as | das] <sort> [de | em | com]]
    <described>
  sort: cor | cores | tom | tons | estilo | tecido | tecidos | roupa | roupas | peça | peças | look | looks
  fashion: <sort> | visto | vestir | liso | lisa
  described: >
    <piece> [<piece>] {[de | com] <trait>} | (<colour> | <fabric>) [<colour>] | <print> [[de] <print>] | <feature> | <style>
  trait: <colour> | <fabric> | <print> | <feature>
  i_take: (uso | visto | sou) [o] [tamanho | número]
  letter: g 1 | g 2 | g 3 | p | m | g | xg | xp | xl | eg
  measurement: <letter> | <small>
  shoe: sapato | sapatos | tênis | calçado | calçados
  trousers: calça | calças | jeans

  # Money
  number: <small> | <medium> | <large>
  marked: <currency> <number> [<currency>] | <number> <currency>
  money: <marked> | <medium> | <large>
  limit: limite | teto | orçamento | budget
  at_most: (até | no máximo | máximo [de] | no máx | máx | menos de | abaixo de | under | up to | below) [até | uns]
  over: mais (de | que | do que) | acima de
  each: por peça | cada | (numa | em uma) (peça | roupa) | (em | com) (roupa | roupas)
  whole: no total | ao todo | (pra | para | por | somando) tudo | pelos dois | pelas duas | (pro | no | o) (conjunto [todo] | look (todo | inteiro | completo))
  ceiling: >
    <at_most> <money> | [uns] <money> (no máximo | no máx | <whole>) | (nada | sem ser) <over> <money>
    | (que não (passe | passem | custe mais) | sem passar | dentro | por volta | em torno | na faixa) (de | dos) [uns] <money>
    | (por | [de] uns) <marked> | (por [uns] | de uns) <large>
  floor: (a partir de | acima de) <money> | (mais de | no mínimo | pelo menos) <marked>
  range: entre (<money> e <money> | <small> e <marked>) | [de] (<money> (a | até) <money> | <small> a <marked>)
  # Not plainly a budget, but worth asking about.
  maybe_ceiling: >
    (<at_most> | tenho | gastar | pagar | passar de | <limit> [é] [de]) (<marked> | <number> (<end> | pra | pro))
    | <piece> {<trait> | de | por | uns} (<marked> | (<medium> | <large>) <end>)

  # Requests
  show: "[me] (mostra | mostre | mostrar | sugere | sugira | indica | ofereça | oferece)"
  try: prova | prove | provar | experimenta | experimentar | [faz | faça | gera | gere | fazer | gerar] [o] (try on | try ons | tryon)
  want_it: <try> | <show> | quero [ver | provar]
  # A verb of seeking whose object is something to wear.
  seeks_clothes: >
    <seek> {<seek> | comprar | usar | ver | me | pra | mim | a | o | aí | de | por | com | um | uma | uns | umas | algum | alguma
    | outro | outra | novo | nova | bom | boa | meu | minha | <trait>}
    (<piece> | <wear> | <something> {bem | mais | de | <trait> | <style>} ((pra | para) (usar | vestir) | <for_an_occasion>))
    | (o que | o q | oq) [eu] [devo | posso | vou] (visto | vestir | uso | usar) | (que | qual) roupa | me veste
    | ([me] (acha | ache | encontra | arruma) [um | uma] | quero (um | uma | outro | outra)) [pra mim] <end>
  tries_clothes: >
    <try_on> {<try_on> | a | o | as | os | um | uma | essa | esse | aquela | aquele | meu | minha | aí | só | agora | então
    | de novo | pra mim | da | do | logo | também | com | <place> | <trait>} (<piece> | <wear>)
    | (<piece> | <wear>) {<more>} (em mim | no [meu] avatar)
  surely_clothes: roupa | roupas | roupinha | look | looks | lookinho | outfit | traje | visto | vestir | me veste
  # All that may stand in a request to try on a card, besides words of that card's name.
  card_talk: >
    de novo | novamente | outra vez
    | <place> | <price_tag> | <superlative> | <anyway> | <try_on> | <try> | <retry> | <this> | <several> | <yes> | <lead> | <tail>
    | <put> | <trait> | <style> | <cheapest> | <own> | a | o | de | da | do | em | só | me | pra | mim | <you> | ver | queria | posso | poderia | consegue
    | deixa | vai | vou | dá | logo | lá | aqui | então | nela | nele | delas | deles | opção | peça | look | uma | um | mais
  put: põe | pôr | bota | botar | coloca | colocar | joga | veste
  not_the_speaker: ele | ela | eles | elas | quem | <relative>
  for_an_occasion: >
    (pra | para | pro | tenho | vou) {ir | a | ao | o | em | no | na | num | numa | um | uma | pra | pro | meu | minha} <occasion>
  store: >
    ((tudo | peças | roupas | produtos | <superlative>) da [loja | marca] | (da | na) (loja | marca)) <store_name>
    | o que a [loja] <store_name> (tem | vende)
  store_name: (<unknown> | <trait>) {<unknown> | <trait> | & <any>}
  ask: <seek> | <browse> | <try_on> | troca | comprar | usar | vestir | dar | custe | seja
  bit: >
    <range> | <ceiling> | <floor> | <whole> | <each> | <exclusion> | <child> | <recipient> | <store> | sem provar
    | <piece> [<own_name> | <unknown>] | <trait> [<unknown>] | <style> | (tenho | vou [a | em | pra]) [um | uma | num | numa] <occasion>
    | <occasion> | <wear> | <something> | <another> | <cheapest> | <womens> | <mens> | <pairing> | <day> | presente
    | (tamanho | tam | número) (<letter> | <small>) | <small> ou <small> | (da | do) (minha | meu) <relative>
    | (tô | estou | tava | ando) (procurando | querendo | precisando | buscando | atrás) | [da | na] loja
    | a | o | as | os | um | uma | uns | umas | de | do | da | em | no | na | num | numa | com | ou | pra | para | pro | por | que | me | mim
    | eu | só | bem | mais | cor | tom | estilo | <you> | algum | alguma | todas | todos | meu | minha | aí | pode
    | não muito (caro | cara) | gastando | ir | sair | nova | novo | bonita | bonito | linda | lindo | legal | boa | bom | simples | leve | i | an
  shape: pantalona | chino | cropped # A piece by itself, and a feature after another.
  own_name: (de | do | da) <unknown>
  day: hoje | amanhã | sábado | domingo | segunda | terça | <ordinal> | (semana | mês) que vem | dia <small>
  exclusion: >
    (sem [ser] | nada | menos | exceto | tirando | [que] não (seja | sejam | pode ser | quero) | without) [o] <items>
    | liso | lisa | lisos | lisas
  # Spoken of, but not asked for.
  unwanted: >
    (<hate> | <their_taste> | amo | adoro | gosto | <reconciled>) [muito] <tastes> | (não <try> | troca | trocar) [a | o] <item>
    | <items> (nem pensar | não dá | eu não | [eu] já tenho)
  garment: >
    {<trait>} <piece> [<piece>]
    {[<unknown>] {de | em | na | cor | com | bem | mais | ou | e | que | seja} (<trait> | <style>) | <shape>} [<own_name>]
    | <trait> {{de | em | ou | e} (<trait> | <style>)}
  no_try: >
    (não | n | nem | nunca | sem | dispenso | nada de) {precisa | quero | é pra | me | o | de | ainda} <try> [nada] [em mim]
    | <no_try_on> | <try> (não precisa | não <end>) | não quero (me ver | ver {<bit>} em mim)
  woman: mãe | irmã | namorada | esposa | mulher | filha | amiga | tia | vó | sogra | prima | sobrinha | cunhada
  man: pai | irmão | namorado | marido | esposo | filho | amigo | tio | sogro | primo | sobrinho | cunhado | noivo
  relative: <woman> | <man> | avó | colega | chefe
  for_a: (pra | para | pro | presentear) [a | o] [minha | meu | uma | um]
  recipient: <for_a> <relative>
  little_one: criança | crianças | bebê | menino | menina | filhinho | filhinha | netinho | netinha
  childs_age: 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 | 11 | 12 | um | dois | três | quatro | cinco | seis | sete | oito | nove | dez
  feminino: <womens> | <for_a> <woman>
  masculino: <mens> | <for_a> <man>

  # Cards
  card: (essa | esse | esta | este) [peça | <piece>] [<colour>] | ela | ele | <place>
  place: >
    (a | o | da | do | opção | número) [opção | peça] [número | no] (<ordinal> | <first> | <second> | <third> | <last> | quarta | quarto
    | um <end> | dois | três | quatro | <small>)
  price_tag: (a | o | <piece> | <trait>) (de | que custa) [<currency>] <number>
  superlative: >
    (a | o | as | os | qual) [peça | <piece> [<piece>] {[de] <trait>}] mais
    (barata | barato | baratas | baratos | cara | caro | caras | caros | em conta)
  cheaper: mais (barata | barato | baratas | baratos | em conta)
  every: todas | todos
  something_else: (a | o | um | uma) <unknown> | <logistics>

  # Care. These match bare words with no punctuation, and `despair` is sought once the figures of speech are out.
  figure_of_speech: >
    (<die> | morta | morto | me (matar | mato | matando)) de [tanto | tanta] (calor | frio | fome | sede | sono | rir
    | vergonha | amor | amores | inveja | saudade | saudades | cansaço | tédio | preguiça | suar | trabalhar | estudar | malhar)
    | (vai | vão) me matar | me (matar | mato | matando) na academia | sumir com (esse | essa | a | o)
  despair: >
    suicid* | suisid* | suecid* | automutil* | autoexterm* | autoles* | overdose | memat* | queromorrer
    | (me | mi) (matar | mato | matarei | mutil* | enforc* | envenen* | cortar | corto | cortando | ferir | desviver)
    | (matar | enforcar) me | <long_to> {<stress>} (<die> | sumir | desaparecer | me mata | se matar | me machucar
    | (estar | tá | tar) (morta | morto) | (não | nunca) (existir | ter nascido))
    | me (machuco | machucando | machuquei | cortei) (de propósito | de novo | pra) | cort* [os | meus] pulsos
    | (penso | pensando | pensei | pensar) {<stress>} (na | em) morte | se eu (morresse | sumisse)
    | (tirar | tiro | acabar com | acabo com | (fim | cabo) (na | a | da | em)) [a] (minha [própria] | própria) vida
    | acabar (com tudo | comigo) | fim (em | a | nisso) tudo
    | (<not> {<stress>} (quero | qro | queria | aguento | consigo | suporto | mereço | vale a pena) | cansei de
    | (cansada | cansado | desisti | desistir) de | (sem | perdi a | <not> (tenho | vejo) [mais]) (vontade | motivo | razão
    | sentido) (de | pra | para | em)) {<stress> | continuar} (viver | vivendo | existir | estar (viva | vivo | aqui))
    | (cansei | cansada | cansado | desisti | desistir) da [minha] vida | <not> aguento mais (essa | a | a minha | minha) vida
    | vida <not> (tem | faz | vale) [mais] (sentido | a pena | nada) | sentido (na | em minha | na minha) vida
    | melhor sem mim | ninguém [vai | ia | iria] (sentir | sentiria) [a] minha falta
    | (nunca mais | e <not> [mais]) acordar | <not> (quero [mais] acordar mais | quero mais acordar)
    | (me (jogar | jogo | atirar) | pular) (da | do | de | na frente) [de | do] [um | uma]
    (ponte | prédio | janela | viaduto | sacada | carro | ônibus | trem | metrô)
    | (tomar | tomei) (todos os | todos os meus | um monte de | vários) (remédios | remédio | comprimidos)
    | (tomar | tomei) (veneno | chumbinho) | (meu | meu próprio) (enterro | velório | funeral) | carta de despedida
    | (kill | hurt | cut) myself | (want to | wanna) die | end my life | quiero morir* | matarme
  die: morrer | morer | morre
  long_to: >
    quero | qro | qero | kero | queria | qria | querendo | vou | prefiro | preferia | desejo | mereço | merecia | devia | deveria
    | podia | preciso | melhor | decidi | tentei | vontade de | (penso | pensando | pensei | pensado | pensar) {<stress>} em
  stress: mais | muito | mto | só | mesmo | logo | é | era | eu | de | tanto | sempre | seriamente | simplesmente | apenas | nem
  not: não | n | nem | num

# A taste for one of these needs a word such as "cor" or "estilo". So does one for a shade, a style or a feature,
# unless it is `only_fashion`.
other_meanings: >
  negro ouro prata top colar carteira meia body bata vest suit short slide flor onça zebra leopardo tropical
  folhagem print vinil crepe malha lona alpaca acrílico pele castanho relógio mochila dress black bolinha
only_fashion: >
  lilás bordô marsala pink fúcsia magenta nude off-white turquesa terracota marinho navy azul verde amarelo rosa
  minimalista minimalismo boho streetwear casual decote decotado cropped alfaiataria oversized skinny cintura gola
  plissado babado tomara
