import { posix } from "node:path";
import { elementsAt, textAt, type XmlElement } from "../../base/xml";
import { fixedModule, inModuleOf, type LanguageDefinition } from "../definition";
import { outline, xmlSection } from "../sections";
import { javaRecipe, packageOf } from "./recipe";

const JAVA_TEST_LIBRARIES = ["junit", "testng", "opentest4j", "assertj", "hamcrest", "mockito"];
const TEST_PROPERTY = /^(maven\.test|surefire|junit|testng|test|skip|argLine|jvm|groups|excludedGroups|fork)/;

function surefireIn(element: XmlElement): unknown[] {
  const isSurefire = element.name === "plugin" && textAt(element, "artifactId") === "maven-surefire-plugin";
  return isSurefire ? [outline(element)] : elementsAt(element, "*").flatMap(surefireIn);
}

export const javaLanguage: LanguageDefinition = {
  recipe: javaRecipe,
  defaultVersion: "21",
  officialImage: (version) => `docker.io/library/maven:3.9-eclipse-temurin-${version}`,
  versionCommand: ["javac", "-version"],
  buildVariables: {},
  compiles: true,
  indexProbe: null,
  placeTest: ({ name, content }, project) =>
    posix.join(fixedModule(project, ".java", "pom.xml"), "src/test/java", ...packageOf(content).split("."), name),
  placeFirstTest: inModuleOf("pom.xml", "src/test/java/IssueTest.java"),
  toolPaths: JAVA_TEST_LIBRARIES.map((library) => `*/org/${library}/*`),
  manifests: [
    [
      /^pom\.xml$/,
      [
        xmlSection("Surefire", false, ["build", "profiles"], surefireIn),
        xmlSection("build", true, ["build"]),
        xmlSection("profiles", true, ["profiles"]),
        xmlSection(
          "parent",
          true,
          ["parent"],
          (parent) => ["artifactId", "relativePath"].map((at) => textAt(parent, at)),
          "^parent[.](artifactId|relativePath)[.]",
        ),
        xmlSection(
          "properties",
          false,
          ["properties"],
          (all) =>
            elementsAt(all, "*")
              .filter(({ name }) => TEST_PROPERTY.test(name) && !/version$/i.test(name))
              .map(outline),
          TEST_PROPERTY.source.replace("^", "^properties[.]"),
        ),
      ],
    ],
  ],
};
