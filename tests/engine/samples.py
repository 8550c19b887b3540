"""Made-up files in the formats that agencies use."""

_RADII = "  100,   90,   80,   70,   50,   40,   30,   20,   20,   20,   10,   10,   15"
HURDAT = f"""AL012030,              ALPHA,      1,
20300901, 0000,  , TS, 20.0N,  60.0W,  40, -999,{_RADII}
AL012031,              ALPHA,      2,
20310901, 0000,  , HU, 25.5N,  80.1W, 100,  950,{_RADII}
20310901, 0600, L, HU, 26.0N,  81.0W,  90,  960,{_RADII}
"""

ATCF = """SH, 05, 2030090100, 03, OFCL,   0, 150S, 1795E,  60,  985, TS,  34, NEQ, 100, 90, 80, 70,
SH, 05, 2030090100, 03, OFCL,   0, 150S, 1795E,  60,  985, TS,  50, AAA,  30,  0,  0,  0,
SH, 05, 2030090100, 03, OFCL,  12, 160S, 1795W,  70,    0, TY,  34, NEQ, 100, 90, 80, 70,
SH, 05, 2030090106, 03, OFCL,   0, 155S, 1800E,  65,  980, TY,  34, NEQ, 100, 90, 80, 70,
SH, 05, 2030090100, 03, AP01,   0, 151S, 1794E,  55,  990, XX,  34, NEQ,   0,  0,  0,  0,
SH, 05, 2030090100, 03, AP02,   0, 149S, 1796E,  55,  990, XX,  34, NEQ,   0,  0,  0,  0,
"""

IBTRACS = """SID,SEASON,BASIN,NAME,ISO_TIME,LAT,LON,WMO_WIND,WMO_PRES,TRACK_TYPE,USA_WIND,USA_PRES
 ,Year, , , ,degrees_north,degrees_east,kts,mb, ,kts,mb
2030001N10179,2030,NA,BETA,2030-01-01 00:00:00,10,179,80,950,main,100,945
2030001N10179,2030,NA,BETA,2030-01-01 06:00:00,11,181,93,950,main, ,
2030009N10120,2030,WP,GAMMA,2030-01-09 00:00:00,10,120,40,990,main, ,
"""

NRML = """<nrml xmlns="http://openquake.org/xmlns/nrml/0.5"><fragilityModel>
<description>Made up</description><limitStates>light heavy</limitStates>
<fragilityFunction id="stone" format="discrete"><imls imt="PGA" noDamageLimit="0.05">0.1 0.3</imls>
<poes ls="light">0.2 0.8</poes><poes ls="heavy">0 0.4</poes></fragilityFunction>
<fragilityFunction id="frame" format="continuous" shape="logncdf">
<imls imt="SA(0.6)" minIML="0.01" maxIML="5"/><params ls="light" mean="0.5" stddev="0.2"/>
<params ls="heavy" mean="1.0" stddev="0.4"/></fragilityFunction></fragilityModel></nrml>
"""

SHAKEMAP = """<shakemap_grid xmlns="http://earthquake.usgs.gov/eqcenter/shakemap">
<grid_specification lon_min="10" lat_min="40" lon_max="12" lat_max="41" nlon="3" nlat="2"/>
<grid_field index="1" name="LON" units="dd"/><grid_field index="2" name="LAT" units="dd"/>
<grid_field index="3" name="PGV" units="cms"/><grid_field index="4" name="PGA" units="pctg"/>
<grid_field index="5" name="STDPGA" units="ln(pctg)"/><grid_data>
10 41 1 10 0.5
11 41 2 20 0.5
12 41 3 30 0.5
10 40 4 40 0.6
11 40 5 50 0.6
12 40 6 60 0.6
</grid_data></shakemap_grid>
"""
