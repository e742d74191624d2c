import { useEffect, useState } from "preact/hooks";
import { mutate } from "./api.js";
import { go, useQuery, useSession } from "./hooks.js";
import { Action, attempt, Check, Field, Form, Html, Loaded, PAGE, Pages, Time } from "./ui.jsx";

const FORUMS = `query ($project: Int!, $after: String) {
  project(number: $project) { forums(after: $after) { ${PAGE} nodes { id title locked moderated } } }
}`;
const TOPICS = `query ($forum: ID!, $after: String) {
  node(id: $forum) { ... on Forum { topics(after: $after) { ${PAGE} nodes { id title newPosts } } } }
}`;
const TOPIC = `query ($topic: ID!) { node(id: $topic) { ... on Topic { title locked forum { title locked } } } }`;
const POSTS = `query ($topic: ID!, $after: String) {
  node(id: $topic) {
    ... on Topic {
      posts(first: 200, after: $after) {
        ${PAGE} nodes { id body bodyHtml status isNew createdAt editedAt author { id name } replyTo { author { name } } }
      }
    }
  }
}`;

function Forum({ project, forum, version }) {
  const open = (topic) => `/projects/${project.number}/forums/${topic.id}`;
  const create = async ({ title }) =>
    go(
      open(
        (await mutate("createTopic", { forum: "ID!", title: "String!" }, { forum: forum.id, title }, "topic { id }"))
          .topic,
      ),
    );
  return (
    <section class="card">
      <h3>
        {forum.title} {forum.locked && <span class="badge">locked</span>}{" "}
        {forum.moderated && <span class="badge">moderated</span>}
      </h3>
      <Pages
        query={TOPICS}
        variables={{ forum: forum.id }}
        version={version}
        pick={(data) => data.node?.topics}
        empty="No topics yet."
      >
        {(topics) => (
          <ul class="list">
            {topics.map((topic) => (
              <li key={topic.id}>
                <a href={`#${open(topic)}`}>{topic.title}</a>{" "}
                {topic.newPosts > 0 && <span class="badge new">{topic.newPosts} new</span>}
              </li>
            ))}
          </ul>
        )}
      </Pages>
      {(project.viewerRights.manages || !(forum.locked || forum.moderated)) && (
        <Form class="inline" button="Add topic" submit={create}>
          <Field label="New topic" name="title" required />
        </Form>
      )}
    </section>
  );
}

function Post({ post, manages, write, changed }) {
  const own = useSession().user?.id === post.author.id;
  const [doing, setDoing] = useState();
  // Showing it marks it read, but the reader should still see that it was new.
  const [wasNew] = useState(post.isNew);
  const change = (name, types, values) =>
    mutate(name, { post: "ID!", ...types }, { post: post.id, ...values }).then(changed);
  const moderate = (approve) =>
    change("moderatePost", { approve: "Boolean!", body: "String" }, { approve, body: post.body });
  const save = async ({ body }) => {
    await (doing === "Reply" ? write(body, post.id) : change("editPost", { body: "String!" }, { body }));
    setDoing();
  };
  return (
    <article class={post.replyTo ? "card reply" : "card"}>
      <b>{post.author.name}</b> {post.replyTo && `to ${post.replyTo.author.name} `}
      <Time at={post.createdAt} /> {post.editedAt && <span class="badge">edited</span>}{" "}
      {wasNew && <span class="badge new">new</span>}{" "}
      {post.status !== "APPROVED" && <span class="badge">{post.status.toLowerCase()}</span>}
      <Html of={post.bodyHtml} />
      <p class="buttons small">
        <button onClick={() => setDoing(doing ? undefined : "Reply")}>{doing ? "Cancel" : "Reply"}</button>
        {own && !doing && <button onClick={() => setDoing("Edit")}>Edit</button>}
        {manages && post.status !== "APPROVED" && <Action run={() => moderate(true)}>Approve</Action>}
        {manages && post.status !== "DENIED" && <Action run={() => moderate(false)}>Deny</Action>}
        {(own || manages) && (
          <Action run={() => confirm("Delete this post for good?") && change("deletePost")}>Delete</Action>
        )}
      </p>
      {doing && (
        <Form button="Save" submit={save}>
          <Field as="textarea" label={doing} name="body" defaultValue={doing === "Edit" ? post.body : ""} required />
        </Form>
      )}
    </article>
  );
}

function Posts({ topic, posts, ...shared }) {
  const through = posts.findLast((post) => post.isNew)?.id;
  useEffect(() => {
    if (through) attempt(() => mutate("markTopicRead", { topic: "ID!", through: "ID" }, { topic, through }));
  }, [through]);
  return posts.map((post) => <Post key={post.id} post={post} {...shared} />);
}

function Topic({ project, topic, version }) {
  const [written, setWritten] = useState(0);
  const { manages } = project.viewerRights;
  const write = async (body, replyTo) => {
    await mutate(
      "createPost",
      { topic: "ID!", body: "String!", replyTo: "ID", key: "String" },
      { topic, body, replyTo },
    );
    setWritten(written + 1);
  };
  return (
    <Loaded result={useQuery(TOPIC, { topic })}>
      {({ node }) =>
        !node?.forum ? (
          <p class="problem">There is no such topic.</p>
        ) : (
          <section class="narrow">
            <h2>
              <a href={`#/projects/${project.number}/forums`}>{node.forum.title}</a> › {node.title}
            </h2>
            <Pages
              whole
              query={POSTS}
              variables={{ topic }}
              version={`${version} ${written}`}
              pick={(data) => data.node?.posts}
              empty="No posts yet."
            >
              {(posts, reload) => (
                <Posts topic={topic} posts={posts} manages={manages} write={write} changed={reload} />
              )}
            </Pages>
            {(manages || !(node.locked || node.forum.locked)) && (
              <Form class="card" button="Post" submit={({ body }) => write(body)}>
                <Field
                  as="textarea"
                  label="Your post (Markdown, and @name to notify someone)"
                  name="body"
                  rows="3"
                  required
                />
              </Form>
            )}
          </section>
        )
      }
    </Loaded>
  );
}

export function Forums({ project, topic, version }) {
  const [made, setMade] = useState(0);
  const create = async ({ title, moderated }) => {
    const values = { project: project.number, title, moderated: Boolean(moderated) };
    await mutate("createForum", { project: "Int!", title: "String!", moderated: "Boolean!" }, values);
    setMade(made + 1);
  };
  if (topic) return <Topic key={topic} project={project} topic={topic} version={version} />;
  return (
    <div class="narrow">
      <Pages
        query={FORUMS}
        variables={{ project: project.number }}
        version={made}
        pick={(data) => data.project?.forums}
        empty="No forums yet."
      >
        {(forums) => forums.map((forum) => <Forum key={forum.id} project={project} forum={forum} version={version} />)}
      </Pages>
      {project.viewerRights.manages && (
        <Form class="inline" button="Add forum" submit={create}>
          <Field label="New forum" name="title" required />
          <Check label="Moderated" name="moderated" />
        </Form>
      )}
    </div>
  );
}
