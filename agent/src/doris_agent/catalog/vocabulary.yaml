# The words of fashion. An entry is "name | synonym | ...", with narrower words nested under it:
# whoever dislikes amarelo dislikes mostarda. "preto/a" marks a word with a feminine form.
# Case, accents, hyphens, plurals, diminutives and common misspellings need no entry.
# A phrase listed twice means both things.

piece: # The first level is the slot that a piece fills in an outfit.
  parte de cima:
    camisa | shirt | camisão | chemise: []
    camiseta | t-shirt | tshirt | tee | baby look: []
    polo | camisa polo | camiseta polo: []
    blusa | blouse: [bata, body | collant, túnica]
    top | tank top: [cropped, corset | corselet | espartilho, bustiê]
    regata | camiseta regata: []
    suéter | sweater | pulôver | blusão | cacharrel | um tricô | o tricô | meu tricô | blusa de frio: []
    moletom | moleton | moletinho | hoodie | sweatshirt: []
  sobreposição:
    casaco | coat | agasalho:
      - jaqueta | jacket | bomber | corta-vento | puffer | japona
      - trench coat | trench | trenchcoat
      - sobretudo
      - parka
      - cardigã | cardigan
      - poncho
    blazer | paletó | bleiser: []
    colete | vest: []
    quimono | kimono: []
  parte de baixo:
    calça | calsa | trousers | pants | um jeans | o jeans | meu jeans | pantalona | chino: [legging, jogger]
    bermuda | short | shorts | calção | boardshort: []
    saia | skirt | minissaia: []
  peça única:
    vestido | dress | tubinho: []
    macacão | jumpsuit: [macaquinho, jardineira | salopete]
    terno | suit | terninho | tailleur: [smoking]
  calçado | sapato | shoes:
    tênis | sneakers | sapatênis: []
    sandália | sandals: [rasteira, papete, anabela, tamanco]
    bota | boots: [coturno, botina, galocha]
    salto | heels:
      salto alto | salto agulha: [scarpin | escarpim]
    sapatilha: []
    mocassim | loafer | dockside: []
    mule: []
    oxford | sapato social: []
    chinelo | slide: []
    pantufa: []
    babuche | clog: []
    chuteira: []
    alpargata | espadrille: []
  acessório:
    bolsa | bag | handbag: [clutch, mochila, pochete, ecobag | tote, carteira]
    chapéu | hat: [boné, gorro | touca, boina, viseira]
    cinto | belt: []
    lenço | echarpe | cachecol | pashmina | xale: []
    gravata: []
    óculos: []
    relógio: []
    luva: []
    meia | meia-calça: []
    joia | bijuteria: [brinco, colar | gargantilha, pulseira | bracelete, anel]
  moda praia | roupa de banho:
    biquíni | bikini: []
    maiô | swimsuit: []
    sunga: []
    saída de praia | canga | pareô: []
  moda íntima | lingerie:
    sutiã: []
    calcinha: []
    cueca: []
    pijama | camisola | baby doll: []
    roupão | robe: []

colour:
  preto/a | black | negro/a: [ônix, ébano]
  branco/a | white: [off-white | offwhite, gelo | branco gelo, marfim, pérola]
  cinza | cinzento/a | grey | gray: [grafite, chumbo, mescla, ardósia]
  bege | beige: [areia, creme, cáqui | khaki, nude, cru, palha, champanhe | champagne, aveia, fendi, trigo, amêndoa]
  marrom | marron | marom | brown | castanho/a:
    [caramelo, camel | camelo, chocolate, cor de café | marrom café, tabaco, conhaque, canela, avelã, sépia]
  amarelo/a | yellow:
    [mostarda | mustard, amarelo manteiga | manteiga, canário, ocre, âmbar, açafrão, amarelo ouro,
     amarelo limão, amarelo/a claro/a]
  laranja | orange | alaranjado/a:
    [terracota, telha, ferrugem, coral, tangerina, abóbora, pêssego, tijolo, cenoura]
  vermelho/a | red:
    [vinho | bordô | bordeaux | burgundy | borgonha | marsala | grená, cereja, carmim | carmesim,
     escarlate, rubi, urucum]
  rosa | cor-de-rosa | rosado/a:
    [pink | rosa choque | fúcsia | magenta, rosê | rosa antigo, rosa claro/a | rosa bebê, salmão, goiaba]
  roxo/a | purple | púrpura: [lilás, lavanda, violeta, uva, ameixa, berinjela, malva, ametista, orquídea]
  azul | blue:
    [azul-marinho | marinho | naval | navy | azul escuro/a, azul claro/a | azul bebê | celeste | serenity, royal,
     turquesa | ciano, petróleo, cobalto, índigo | anil]
  verde | green:
    [oliva | verde militar, musgo, sálvia, menta, esmeralda, verde-limão | lima, verde-água, pistache, jade,
     verde-bandeira, eucalipto, água-marinha]
  dourado/a | gold | ouro: [bronze, cobre]
  prateado/a | prata | silver: []

fabric:
  origem animal:
    couro | leather: [camurça, nobuck, pelica]
    lã | de la | wool: [cashmere | caxemira, merino, mohair, alpaca]
    seda | silk: []
    pele animal | de pele: []
  sintético/a | tecido sintético:
    - poliéster | polyester
    - poliamida | náilon | nylon
    - couro sintético | couro ecológico | couro vegano | couro fake | courino | corino
    - vinil
    - acrílico
    - tactel
    - neoprene
  linho | linen: []
  algodão | cotton: [tricoline, popeline, piquet | piquê, laise]
  jeans | denim | um jeans | o jeans | meu jeans: []
  tricô | tricot | knit | um tricô | o tricô | meu tricô: []
  crochê: []
  malha | meia malha: [ribana, suplex, lycra]
  sarja | brim: []
  viscose: []
  liocel | lyocell | tencel: []
  cetim | satin | acetinado/a: []
  veludo | velvet: [cotelê]
  renda | rendado/a: [guipir]
  paetê | lantejoula: []
  lurex: []
  chiffon | musseline: []
  crepe: []
  tule: []
  organza: []
  tafetá: []
  tweed: []
  flanela | flanelado/a: []
  lona: []
  ráfia: []

print:
  estampado/a | estampa | print:
    - floral | florido/a | flor
    - listrado/a | listra | striped
    - risca de giz
    - xadrez | plaid | vichy
    - poá | bolinhas
    - animal print | estampa animal | oncinha | onça | leopardo | zebra
    - tie-dye
    - camuflado/a
    - geométrico/a
    - tropical | folhagem
    - paisley

feature:
  curto/a | mini | minissaia: []
  midi: []
  longo/a | comprido/a | maxi | até o pé: []
  manga curta: []
  manga longa | manga comprida: []
  sem manga: []
  alça | alça fina | alcinha: []
  tomara que caia: []
  ombro a ombro | ciganinha: []
  gola alta | gola rolê | cacharrel: []
  decote | decotado/a: [decote em V | decote V | gola V | gola em V]
  frente única: []
  fenda: []
  babado: []
  cropped: []
  cintura alta: []
  cintura baixa: []
  alfaiataria: []
  pantalona | wide leg: []
  chino: []
  cargo: []
  flare | boca de sino: []
  slim | skinny: []
  oversized: []
  lápis: []
  plissado/a: []
  canelado/a: []
  trespassado/a | transpassado/a: []
  rasgado/a | destroyed: []
  capuz: []
  cano curto | cano baixo: []
  cano longo | cano alto: []

style:
  minimalista | minimalismo | minimal | clean: []
  básico/a: []
  clássico/a | atemporal: []
  elegante | chique | sofisticado/a: []
  formal | social: []
  casual | despojado/a | informal: []
  romântico/a: []
  boho | hippie: []
  esportivo/a: []
  streetwear | urbano/a: []
  vintage | retrô: []
  rock | roqueiro/a: []
  sensual | sexy: []
  colorido/a: []
  discreto/a: []
  confortável: []

occasion: # Each has an entry in dress_codes.yaml.
  casamento | casório | wedding | madrinha | padrinho: []
  noiva | meu casamento | vou casar | vou me casar: []
  gala | formatura | black tie | baile | debutante: []
  festa | balada | party | aniversário | niver | noitada | sair à noite | noite | boate | show de | confraternização: []
  jantar | janta | dinner | date | encontro: []
  trabalho | trampo | escritório | reunião | entrevista | trabalhar | firma | work | office: []
  praia | pé na areia | beira-mar | piscina | litoral | beach | resort: []
  ? passeio | almoço | brunch | churrasco | churras | barzinho | happy hour | faculdade | dia a dia | fim de semana |
    cinema | rolê | viagem
  : []
  cerimônia | batizado | missa | culto | igreja: []
  velório | enterro | funeral: []
  réveillon | ano novo | virada do ano: []
  academia | treino | treinar | malhar | corrida | ioga | yoga | pilates | gym: []
  inverno | frio | friozinho | friozão | neve | winter: []
  verão | calor | calorão | calorzão | dias quentes | summer: []
