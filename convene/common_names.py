"""How common names are. The tiers follow the ACL Anthology's authors, with other widespread names added."""

# The key is the rarity of each name in its tier: 3.0 stands for one researcher in a thousand.
FAMILY_NAMES = {
    1.5: """
    chen huang kim lee li liu wang wu yang zhang
    """,
    2.5: """
    cao chang cheng feng gao guo gupta han he hu jiang kumar liang lin lu luo ma nguyen park shen shi singh song sun
    tang xie xu yan yu zhao zheng zhou zhu
    """,
    3.1: """
    agarwal agrawal ahmed ali bai bao brown cai chan cho choi chu chung cohen cui dai das davis deng devi ding dong
    du duan fan fang fu garcia ghosh gong gonzalez goyal gu hao hernandez hong hou hsieh hsu hussain hwang jain ji
    jia jin johnson jones joshi jung kang kaur khan lai le lei liao lim lopez lv mao martin martinez meng miller
    mishra muller ng oliveira pan patel peng perez pham qi qian qin qiu qu rao ren rodriguez roy sanchez santos sato
    schmidt shah shao sharma shin silva smith su suzuki tan tanaka tao thomas tian tran tsai verma wan wei wen
    williams wilson wong xia xiao xiong xue yao ye yeh yin yoon yuan zeng zhong zou
    """,
    3.6: """
    abe adams aggarwal ahmad ahn alam allen almeida alonso an andersen anderson arnold arora baker banerjee bansal
    basu becker bell bennett bhat bhatia bhatt bhattacharya bi biswas bui campbell campos carvalho castro chai
    chakraborty chao chatterjee chaudhary chauhan cheung chi chiang chien chiu chong chou choudhary chow chowdhury
    chuang clark collins cooper costa cruz dang datta dey diaz do doan dou dutta evans fei feldman fernandez
    ferreira fischer fisher foster fox freitas fujita gan garg ge geng goel gomez goncalves gordon green guan ha
    hahn hall hansen harris hartmann hasan hassan ho hoang hoffmann hossain hosseini hsiao hua hui hung huynh
    ishikawa islam ito itoh ivanova iyer jang jensen jeon jeong jha jian jiao jimenez jing jo ju kao kato ke kimura
    king klein ko kobayashi kong krishna krishnan kulkarni kumari kuo kwak kwon lam lan lang lange lau leung levy
    lewis lian ling lo long lou lyu martins mathur mehta mei meyer miao min mitchell mitra mittal mo mohamed
    mohammed moon moore moreno morgan mori morris mu mueller mukherjee naik nair nakamura nayak ngo ni nie niu oh ou
    ouyang pal pandey pang pathak patil paul pedersen pei pereira phan phillips pinto prakash prasad price pu qiao
    rahman ramakrishnan ramos ray reddy ribeiro richter roberts robinson rodrigues rojas rose ross rossi ruan ruiz
    russell ryan ryu saha saito sakai sarkar saxena schneider schulz scott sengupta seo shan shang sheng shih shim
    shrivastava shu shukla si simon singhal sinha son souza srinivasan srivastava stewart subramanian sung suresh
    tai takahashi taylor teng thompson tiwari tong torres tseng tu turner vu wagner walker watanabe watson weber
    weiss weng white wright xi xiang xin xing yadav yamada yamamoto yen yi ying yoo yoshida you young yue yun zhai
    zhan zhuang zuo
    """,
    3.9: """
    acharya ahuja ai alharbi alvarez alves amin anand andersson ando andrade andrews ang araujo armstrong bae baek
    balasubramanian ball barbosa barry bauer beck berg berger bernard bharadwaj bhardwaj bhatnagar bhattacharjee
    bhattacharyya bian bianchi bishop black bosch bose braun burger calvo can cardoso carlson carroll castillo cha
    chandra chapman chawla che chin choe choudhury chun clarke coelho cohn cook correia cortes cunha dasgupta dash
    david demir desai deshpande dias dinh dixon doi dubey dubois dupont durand dyer edwards ellis eriksson ferguson
    fernandes ferrari flores fong fonseca frank frey friedman friedrich fuentes fujii fung gandhi ganesan gautam
    george gerber gil gilbert glass goldberg goldstein gomes goodman goto gross guha gui gutierrez haas haddad haque
    hara harada harrison hasegawa hashimoto hayashi hayes hegde henry hill hoffman hofmann hogan horn huber hudson
    hughes hunter huo hussein ibrahim ikeda inoue ishii ivanov jackson jansen jindal johansson john jong jonsson
    jorgensen joseph jun kaiser kamal kamath kane kannan kaplan karimi karlsson kashyap katz kaushik kaya keller
    kelly kennedy kessler khandelwal khanna khurana koch koh kohler kondo koo kowalska kowalski koyama kramer krause
    krishnamurthy ku kuang kuhn kundu kuznetsov lane larsen larsson lehmann leng leon leong levin levine lien lima
    lopes lowe lucas luong luu maeda mahajan mai majumder makino malik mandal marcus marin marshall matsuda
    matsumoto matthews maurya maxwell may mayer mcdonald meier mendes mendez mendoza menon mensah mi michel mills
    ming minh miyazaki mohammadi mohan mohanty moller mondal morales moran moreau moreira morita mou murakami murata
    murphy murray murthy na nakayama nam nandi narayan narayanan natarajan navarro nelson neto neumann newman
    nielsen nilsson ning nishida noh novak nowak nunes nunez ohara okada okafor okamoto oliver olsen oneill ong ono
    ortega ortiz osborne pai palmer parikh parker pastor pawar perera perry peters petersen peterson petrov petrova
    popescu popov prabhu quan raghavan rai raj rajan raman ramesh ramirez ravi rawat rey reyes reynolds richardson
    rios rivera robertson rocha rogers romero rong rosa rosenberg roth roux rubin russo sachdeva sahoo sahu sakamoto
    salam saleh sanders sasaki schafer schmid schuster schwartz segal sen serrano sha shaikh shapiro shaw shimizu
    shirai shrestha sim simmons singer smirnov soares sohn soni sorensen soto sousa sridhar srikanth stein stern
    stevens sugiyama sullivan takeda takeuchi tam tamura teixeira thakur thanh tien ting torre trivedi truong tung
    ueda uehara upadhyay van vargas varma vaz vazquez vidal vincent visser vo vogel vries walsh walter ward warren
    webster werner wolf wood xuan yamaguchi yamashita yeo yeung yildirim yilmaz yoshikawa zha zhuo zimmermann zong
    """,
}

GIVEN_NAMES = """
aaron adam aditya adrian ahmed alan alberto alessandro alex alexander alexandra alexandre ali amir ana andre
andrea andreas andrew anna anne anthony antoine anton antonio barbara ben benjamin bo brian carlos charles chen
chris christian christoph christopher claudia dan daniel daniela david edward elena elizabeth emily eric erik
eva fatima felix florian francesco francois frank gabriel george gregory hans hao ian ivan jacob james jan jane
jason javier jean jennifer jeremy jian jing joao johannes john jon jonathan jose joseph joshua juan julia julien
jun justin kai kenneth kevin laura lei li lin lisa luca lucas luis manuel marc marco maria marie mark markus
martin mary matthew matthias max md michael michal miguel mike min ming mohamed mohammad mohammed muhammad
nathan nicholas nicolas nikhil olga oliver olivier patrick paul pavel pedro peter philip philipp pierre qi
rachel rahul rebecca richard robert roberto rui ryan sam samuel sara sarah scott sean sebastian simon stefan
stephen steven susan thomas tim timothy tobias tom victor vincent wang wei william xin yan yang yi ying yong yu
yuan zheng
"""
