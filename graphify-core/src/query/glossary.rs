//! Chinese words that carry no topic, and the English that code uses for common Chinese terms.

/// Chinese has no gaps to find these by, so they are cut out of a question.
pub const UNSPACED_FILLER: &str = "在哪里 在哪儿 是什么 哪些地方 什么地方 为什么 怎么样 哪些 哪里 哪个 什么 怎么 如何 请问 \
    代码 定义 所有 一下 这个 那个 如果 地方 在哪 是 的 了 吗 呢 谁 被 在 和 从 到 有";

pub const UNSPACED_QUESTION_WORDS: [&str; 7] = ["哪", "什么", "怎么", "怎样", "如何", "谁", "吗"];

/// These let a Chinese question find code that has no Chinese comment.
pub const TRANSLATIONS: &[(&str, &str)] = &[
    ("验证 校验 检查", "validate check verify"),
    ("创建 新建", "create make new"),
    ("删除", "delete remove drop"),
    ("错误 异常", "error exception failure"),
    ("处理", "handle process catch"),
    ("配置 设置", "config configuration settings"),
    ("初始化", "init initialize setup"),
    ("启动 运行", "start launch run"),
    ("停止 关闭", "stop shutdown close"),
    ("保存 存储 写入", "save store persist"),
    ("加载 读取", "load read fetch"),
    ("解析 解码", "parse decode deserialize"),
    ("编码 序列化", "encode serialize marshal"),
    ("登录 认证", "auth authenticate login"),
    ("权限", "permission authorize"),
    ("搜索 查询 查找", "search lookup query"),
    ("发送", "send emit dispatch"),
    ("更新 修改", "update modify change"),
    ("数据库", "db database sql"),
    ("参数", "arg argument param"),
    ("请求", "req request"),
    ("响应", "res resp response"),
    ("上下文", "ctx context"),
    ("消息", "msg message"),
    ("目录", "dir directory folder"),
    ("环境", "env environment"),
    ("命令", "cmd command"),
    ("连接", "conn connection"),
    ("应用", "app application"),
    ("路由", "route router url"),
    ("渲染", "render draw"),
    ("签名", "sign signature"),
    ("加密", "encrypt cipher"),
    ("入口", "entry main"),
    ("缓存", "cache"),
    ("会话", "session"),
    ("模板", "template"),
    ("日志", "log"),
    ("用户", "user"),
    ("密码", "password"),
    ("令牌", "token"),
    ("文件", "file"),
    ("页面", "page"),
    ("测试", "test"),
    ("中间", "middleware"),
];
