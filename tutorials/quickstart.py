"""From the text of two centuries of the State of the Union to a report."""

from gensim_stlda import analyze
from gensim_stlda.experiments.stream import state_of_the_union

paragraphs = state_of_the_union().frame  # For your own texts, give analyze a path such as "feed.csv".

result = analyze(paragraphs, key="president")
result.save_html("report.html", title="The State of the Union")
print(result)
print("Open report.html in a browser.")
