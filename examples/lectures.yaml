# Two lectures on PCA, on their own data: Dennis Sun's (Data 451, 2017) and Carlos
# Fernandez-Granda's (Mathematical Tools for Data Science, NYU, 2020).
#
#   uv run snakemake --configfile examples/lectures.yaml
#
# The first run downloads about 290 MB into your cache. If you have the files in a folder or on
# another server, add: --config mirror=FOLDER_OR_ADDRESS

title: Two lectures on PCA
seed: 2015
output: ../results-lectures

experiments:
  sat:
    title: Verbal and maths scores
    description: >
      The SAT scores of 162 students, from the collection ZngTech/Dataset-in-R. Sun's lecture finds
      the first direction (.714, .700), and reads it as a general factor.
    kind: geometry
    table: https://raw.githubusercontent.com/ZngTech/Dataset-in-R/63dbfd6f6070a2af9768c9d4e474012b32ebc1af/SAT_scores.csv
    sha256: 7d3db5dc1b63d0a5b8a584b151900a3f711c57721eb3f7493170e88c604e23f3
    columns: [Verbal, Math]
    ddof: 0

  spearman:
    title: Spearman's school marks of 1904
    description: >
      Sun's lecture quotes (.958, .882, .803, .750, .673, .646) as the first principal component;
      those numbers are the one-factor loadings, and both are shown here.
    kind: analysis
    matrix:
      - ["", French, English, Math, Pitch, Music]
      - [Classics, .83, .78, .70, .66, .63]
      - [French, "", .67, .67, .65, .57]
      - [English, "", "", .64, .54, .51]
      - [Math, "", "", "", .45, .51]
      - [Pitch, "", "", "", "", .40]

  cities:
    title: Where Canadian cities lie
    description: >
      Longitude and latitude of 247 cities, from SimpleMaps (CC BY 4.0). Fernandez-Granda's slide
      prints 524.9 for the variance of the longitude; the data give 523.9.
    kind: geometry
    table: https://raw.githubusercontent.com/cfgranda/ps4ds/5056c0ac7fb8c1ec62b14affefc85036d9db2a53/data/canada.csv
    sha256: aecd181a92fc917c43a55839b3cf2f47b6c0f576a26111662e9bf2f69551754e
    columns: [lng, lat]
    ddof: 0

  temperatures:
    title: Hourly temperatures in 2015
    description: >
      Air temperature in °C at 134 stations of NOAA's U.S. Climate Reference Network; two lie
      abroad, in Siberia and in Ontario. Fernandez-Granda's slides differ from this page in four
      places. Their direction 2 has the opposite sign, which is no error. They give Bodega .12 in
      direction 1, where it has .02. The lowest stations that they list for direction 2 are those of
      direction 3, and those for direction 3 repeat direction 1's.
    kind: analysis
    table:
      source: uscrn
      year: 2015
      # The lecturer's copy. Without these two keys, the files come from NOAA, which revises them.
      base_url: https://raw.githubusercontent.com/cfgranda/ps4ds/5056c0ac7fb8c1ec62b14affefc85036d9db2a53/hypothesis_testing/data/weather/hourly
      checksums: uscrn-2015.sha256
      stations: [
        AL_Brewton_3_NNE, AL_Clanton_2_NE, AL_Courtland_2_WSW, AL_Cullman_3_ENE, AL_Fairhope_3_NE,
        AL_Gadsden_19_N, AL_Gainesville_2_NE, AL_Greensboro_2_WNW, AL_Highland_Home_2_S,
        AL_Muscle_Shoals_2_N, AL_Northport_2_S, AL_Russellville_4_SSE, AL_Scottsboro_2_NE,
        AL_Selma_13_WNW, AL_Selma_6_SSE, AL_Talladega_10_NNE, AL_Thomasville_2_S, AL_Troy_2_W,
        AL_Valley_Head_1_SSW, AR_Batesville_8_WNW, AZ_Elgin_5_S, AZ_Tucson_11_W, AZ_Williams_35_NNW,
        AZ_Yuma_27_ENE, CA_Bodega_6_WSW, CA_Fallbrook_5_NE, CA_Merced_23_WSW, CA_Redding_12_WNW,
        CA_Santa_Barbara_11_W, CA_Stovepipe_Wells_1_SW, CA_Yosemite_Village_12_W, CO_Boulder_14_W,
        CO_Cortez_8_SE, CO_Dinosaur_2_E, CO_La_Junta_17_WSW, CO_Montrose_11_ENE, CO_Nunn_7_NNE,
        FL_Everglades_City_5_NE, FL_Sebring_23_SSE, FL_Titusville_7_E, GA_Brunswick_23_S,
        GA_Newton_11_SW, GA_Newton_8_W, GA_Watkinsville_5_SSE, HI_Hilo_5_S, HI_Mauna_Loa_5_NNE,
        IA_Des_Moines_17_E, ID_Arco_17_SW, ID_Murphy_10_W, IL_Champaign_9_SW, IL_Shabbona_5_NNE,
        IN_Bedford_5_WNW, KS_Manhattan_6_SSW, KS_Oakley_19_SSW, KY_Bowling_Green_21_NNE,
        KY_Versailles_3_NNW, LA_Lafayette_13_SE, LA_Monroe_26_N, ME_Limestone_4_NNW,
        ME_Old_Town_2_W, MI_Chatham_1_SE, MI_Gaylord_9_SSW, MN_Goodridge_12_NNW, MN_Sandstone_6_W,
        MO_Chillicothe_22_ENE, MO_Joplin_24_N, MO_Salem_10_W, MS_Holly_Springs_4_N, MS_Newton_5_ENE,
        MT_Dillon_18_WSW, MT_Lewistown_42_WSW, MT_St._Mary_1_SSW, MT_Wolf_Point_29_ENE,
        MT_Wolf_Point_34_NE, NC_Asheville_13_S, NC_Asheville_8_SSW, NC_Durham_11_W,
        ND_Jamestown_38_WSW, ND_Medora_7_E, ND_Northgate_5_ESE, NE_Harrison_20_SSE,
        NE_Lincoln_11_SW, NE_Lincoln_8_ENE, NE_Whitman_5_ENE, NH_Durham_2_N, NH_Durham_2_SSW,
        NM_Las_Cruces_20_N, NM_Los_Alamos_13_W, NM_Socorro_20_N, NV_Baker_5_W, NV_Denio_52_WSW,
        NV_Mercury_3_SSW, NY_Ithaca_13_E, NY_Millbrook_3_W, OK_Goodwell_2_E, OK_Goodwell_2_SE,
        OK_Stillwater_2_W, OK_Stillwater_5_WNW, ON_Egbert_1_W, OR_Coos_Bay_8_SW,
        OR_Corvallis_10_SSW, OR_John_Day_35_WNW, OR_Riley_10_WSW, PA_Avondale_2_N, RI_Kingston_1_NW,
        RI_Kingston_1_W, SA_Tiksi_4_SSE, SC_Blackville_3_W, SC_McClellanville_7_NE,
        SD_Aberdeen_35_WNW, SD_Buffalo_13_ESE, SD_Pierre_24_S, SD_Sioux_Falls_14_NNE,
        TN_Crossville_7_NW, TX_Austin_33_NW, TX_Bronte_11_NNE, TX_Edinburg_17_NNE,
        TX_Monahans_6_ENE, TX_Muleshoe_19_S, TX_Palestine_6_WNW, TX_Panther_Junction_2_N,
        TX_Port_Aransas_32_NNE, UT_Brigham_City_28_WNW, UT_Torrey_7_E, VA_Cape_Charles_5_ENE,
        VA_Charlottesville_2_SSE, WA_Darrington_21_NNE, WA_Quinault_4_NE, WA_Spokane_17_SSW,
        WI_Necedah_5_WNW, WV_Elkins_21_ENE, WY_Lander_11_SSE, WY_Moose_1_NNE, WY_Sundance_8_NNW]
    missing: forward_fill
    standardize: false
    ddof: 0
    highlight: [AZ_Tucson_11_W, HI_Hilo_5_S, NC_Durham_11_W, NY_Ithaca_13_E]

  norms:
    title: The length of a Gaussian vector
    description: >
      The lecture says that the standard deviation over the mean falls as 1/√d. That is the rate:
      the ratio is √(2/d) for the squared length, and about 1/√(2d) for the length.
    kind: norm_concentration
    dimension: [1, 2, 10, 100, 1000, 10000]
    replicates: 20000
