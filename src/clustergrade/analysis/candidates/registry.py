"""Every algorithm that ``find`` knows. A new one is one file and one entry here."""

from clustergrade.analysis.candidates.dbscan import DBSCAN, HDBSCAN
from clustergrade.analysis.candidates.gmm import GMM
from clustergrade.analysis.candidates.hierarchical import AVERAGE, SINGLE, WARD
from clustergrade.analysis.candidates.kmeans import KMEANS
from clustergrade.analysis.candidates.leiden import LEIDEN

# Where several make the same partition, the first gets the credit.
ALGORITHMS = {
    each.name: each for each in (KMEANS, GMM, LEIDEN, WARD, AVERAGE, SINGLE, HDBSCAN, DBSCAN)
}
