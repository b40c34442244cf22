"""The words of the simulated newsroom. Its towns are invented, and it names no people."""

TOWNS = """Aldermoor Brackwater Cindervale Dunmarrow Elmsreach Fennwick Gullhaven Harrowfen
Islecombe Juniperton Kestrelby Larkmouth""".split()  # noqa: SIM905

# (category, subcategory) -> who | does | what
TOPICS = {
    ("sport", "football"): "striker,goalkeeper,football club,midfielder|wins,loses,dominates,misses|the cup final,a tense derby,the league opener,a penalty shootout,the promotion match",
    ("sport", "tennis"): "tennis champion,top seed,doubles pair,qualifier|wins,loses,reaches,quits|the clay final,a marathon tiebreak,the indoor semifinal,a five set match,the grass tournament",
    ("sport", "cycling"): "cyclist,sprinter,cycling team,climber|wins,leads,abandons,dominates|the mountain stage,a wet time trial,the spring classic,a bunch sprint,the velodrome race",
    ("politics", "elections"): "candidate,opposition party,mayor,campaign chief|disputes,demands,welcomes,questions|the ballot count,an early vote,the latest poll,a televised debate,the turnout figures",
    ("politics", "council"): "council,budget committee,deputy mayor,coalition|approves,rejects,delays,debates|the housing plan,a parking levy,the school budget,a library closure,the zoning reform",
    ("politics", "courts"): "judge,appeals court,prosecutor,jury|reopens,dismisses,delays,reviews|the fraud trial,a bribery case,the land lawsuit,a disputed verdict,the lobbying inquiry",
    ("business", "markets"): "bank,pension fund,broker,investor group|predicts,fears,welcomes,reports|a share rally,higher interest rates,a bond selloff,record dividends,rising inflation",
    ("business", "jobs"): "factory,trade union,shipyard,employer|announces,fights,negotiates,cancels|mass layoffs,a wage deal,shorter shifts,a hiring drive,the overtime strike",
    ("business", "property"): "landlord,builder,estate agent,lender|reports,predicts,blames,fears|soaring rents,a mortgage squeeze,empty offices,falling house prices,an apartment boom",
    ("science", "space"): "observatory,astronomer,telescope team,space lab|spots,tracks,photographs,studies|a bright comet,a distant galaxy,the lunar eclipse,an icy asteroid,a dying star",
    ("science", "climate"): "climate institute,ocean survey,forecaster,glacier team|measures,predicts,maps,studies|rising seas,a record heatwave,the long drought,melting ice,carbon emissions",
    ("science", "computing"): "software startup,robotics lab,chip maker,programmer|unveils,tests,patches,builds|a faster processor,a delivery robot,the payment app,a quantum computer,the cloud network",
    ("health", "hospitals"): "hospital,surgeon,clinic,nursing team|expands,closes,reviews,opens|the emergency ward,a cancer unit,the vaccine centre,a transplant service,the maternity wing",
    ("health", "fitness"): "gym,running coach,physiotherapist,yoga teacher|recommends,questions,shares,tests|a morning workout,daily stretching,the sleep routine,interval training,a posture exercise",
    ("health", "nutrition"): "dietitian,nutrition study,school canteen,family doctor|recommends,questions,bans,reviews|sugary drinks,a fibre diet,vitamin pills,salty snacks,protein shakes",
    ("culture", "music"): "orchestra,rock band,jazz singer,choir|announces,records,cancels,performs|a farewell concert,the debut album,a stadium tour,an acoustic single,the midnight symphony",
    ("culture", "film"): "director,film studio,actress,cinema|premieres,shoots,delays,screens|a spy thriller,the horror sequel,a silent comedy,an animated feature,the war documentary",
    ("culture", "books"): "novelist,poet,publisher,bookshop|publishes,translates,launches,withdraws|a crime novel,the lost memoir,a poetry collection,an illustrated biography,the fantasy trilogy",
    ("living", "food"): "chef,bakery,bistro,street kitchen|serves,reinvents,shares,perfects|a mushroom pie,sourdough bread,the tasting menu,a spicy stew,lemon cake",
    ("living", "travel"): "airline,ferry line,tour guide,hotel|offers,cancels,launches,recommends|an island cruise,cheap flights,a hiking holiday,the sleeper train,a beach weekend",
    ("living", "gardens"): "gardener,plant nursery,florist,allotment society|grows,rescues,plants,shows|giant pumpkins,rare orchids,a rose hedge,heirloom tomatoes,the apple orchard",
    ("local", "crime"): "police,detective,night patrol,customs unit|investigates,foils,solves,reports|a jewel robbery,the warehouse burglary,a smuggling ring,an arson attack,the car thefts",
    ("local", "traffic"): "road agency,tram operator,bus company,highway crew|closes,repairs,reopens,widens|the harbour bridge,a busy junction,the river tunnel,a commuter route,the ring road",
    ("local", "weather"): "weather office,coastguard,rescue crew,fire brigade|expects,battles,tracks,reports|a violent storm,heavy snow,flash floods,dense fog,gale force winds",
}  # fmt: skip

TITLES = [
    "{town} {who} {does} {what}",
    "{town} {who} {does} {what} {when}",
    "{hook}: {town} {who} {does} {what}",
    "{who} from {town} {does} {what} {when}",
    "{hook}: {who} in {town} {does} {what} {when}",
]
HOOKS = ["Update", "Live", "In pictures", "Explained", "Analysis", "Just in", "Report"]
WHENS = ["again", "at last", "this week", "after a long wait", "despite doubts", "once more"]
ABSTRACTS = [
    "The {who} in {town} {does} {what}, and attention now turns to {other}.",
    "Few in {town} expected it, but the {who} {does} {what}. The {peer} has yet to comment.",
    "After weeks of talk about {other}, the {who} {does} {what}. Here is what we know.",
    "As the {who} {does} {what}, we ask the {peer} what it means for {town}.",
]
